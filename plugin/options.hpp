#pragma once

#include <optional>
#include <string>

#include "subnet/settings.hpp"
#include "support/log.hpp"

namespace ibweave {

struct PluginOptions {
    Settings settings;
    std::string policy_file;
    bool steer_paths = false;
    std::optional<std::uint8_t> multicast_sl;
};

/// Reads the `ibweave.` words of event_plugin_options. A bad one is logged and skipped, since a
/// subnet that is routed by default settings is better than one that is not routed.
PluginOptions parse_plugin_options(const std::string& text, const Log& log);

}  // namespace ibweave
