#pragma once

#include <string>

#include "lids/lmc_choice.hpp"
#include "unicast/registry.hpp"

namespace ibweave {

/// What the command's flags and the plugin's options set.
struct Settings {
    std::string engine = auto_engine;
    LmcRequest lmc;
    bool renumber = false;
    bool ignore_speeds = false;
    unsigned vls = 1;      ///< The most that may be used.
    unsigned threads = 0;  ///< 0 leaves the choice to Workers.

    /// OpenSM's lmc_esp0: a switch with an enhanced port 0 gets as many LIDs as a host.
    bool lmc_for_switches = false;

    /// If the engine asked for does not suit the fabric, go on with the next rather than refuse. A
    /// live subnet must stay routed when a cable fails.
    bool replace_unsuited_engine = false;
};

inline constexpr unsigned most_threads = 1024;

}  // namespace ibweave
