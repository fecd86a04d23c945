#pragma once

#include <memory>
#include <string>

#include "demand/job_list.hpp"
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

    /// A multicast tree stays on its detours when cables return, so that no member misses a packet.
    bool keep_trees = true;

    /// OpenSM's lmc_esp0: a switch with an enhanced port 0 gets as many LIDs as a host.
    bool lmc_for_switches = false;

    /// If the engine asked for does not suit the fabric, go on with the next rather than refuse. A
    /// live subnet must stay routed when a cable fails.
    bool replace_unsuited_engine = false;

    /// The SA gives each pair of hosts the LID that the engine selects, so jobs are routed on
    /// those.
    bool steer_paths = false;

    std::shared_ptr<const JobList> jobs;  ///< Null if none are known.

    /// The ports have their LIDs, whoever gave them out. Later sweeps keep those, and this LMC.
    void keep_lids(unsigned lmc_in_use) {
        renumber = false;
        lmc = {LmcRequest::Kind::Fixed, lmc_in_use};
    }

    /// Takes over those that can change between two sweeps.
    void adjust_to(const Settings& other) {
        ignore_speeds = other.ignore_speeds;
        threads = other.threads;
        keep_trees = other.keep_trees;
    }
};

inline constexpr unsigned most_threads = 1024;

}  // namespace ibweave
