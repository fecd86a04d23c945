#pragma once

#include <string>

#include "subnet/settings.hpp"

namespace ibweave {

/// Reads the `ibweave.` words of event_plugin_options. A bad one is logged and skipped, since a
/// subnet that is routed by default settings is better than one that is not routed.
Settings parse_plugin_options(const std::string& text, const Log& log);

}  // namespace ibweave
