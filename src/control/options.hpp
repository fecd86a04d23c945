#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "formats/state/status_file.hpp"
#include "plan/settings.hpp"
#include "support/log.hpp"

namespace ibweave {

/// Between two stages.
inline constexpr std::chrono::milliseconds shortest_stage_pause{5};
inline constexpr std::chrono::milliseconds longest_stage_pause{10'000};

inline constexpr std::chrono::seconds longest_flap_hold{3600};
inline constexpr std::chrono::seconds longest_rejoin_time{3600};

/// The options of the plugin, most of which the service has too.
struct LiveOptions {
    Settings settings;
    std::string policy_file;
    std::string jobs_file;
    std::optional<std::chrono::milliseconds> stage_pause;
    std::chrono::seconds flap_hold{5};  ///< For each flap of a cable.
    bool improve_jobs = true;
    std::optional<std::uint8_t> multicast_sl;
    std::chrono::seconds rejoin_time{
        60};  ///< For which a new master keeps the trees that it finds.
    bool trap_repair = true;
};

/// Reads the `ibweave.` words of event_plugin_options. A bad one is logged and skipped, since a
/// subnet that is routed by default settings is better than one that is not routed.
LiveOptions parse_plugin_options(const std::string& text, const Log& log);

/// The options that differ, each as `ibweave.KEY=VALUE` and safe to print.
struct Reloaded {
    std::vector<std::string> taken;
    std::vector<std::string>
        left;  ///< They would move LIDs, rewrite all tables or set other hooks.
};

Reloaded reload_options(LiveOptions& options, const LiveOptions& fresh);

void show_options(const LiveOptions& options, Status& status);

}  // namespace ibweave
