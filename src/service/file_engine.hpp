#pragma once

#include <chrono>
#include <filesystem>

#include "tables/lfts.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

/// An SM that runs OpenSM's `file` engine. All members throw Error, with the cause.
struct FileEngine {
    std::filesystem::path lfts_file;
    std::string reload_command;  ///< For the shell. If empty, the SM's process gets a SIGHUP.
    std::chrono::seconds load_timeout{60};

    void write(const Fabric& fabric, const LidMap& lids, const Lfts& lfts) const;

    // `sm_port` is the master's.

    /// Asks for a sweep, which reads the file.
    void reload(Guid sm_port) const;

    /// Throws if the SM's settings are known to keep a sweep from reading it.
    void require_no_obstacle(Guid sm_port) const;
};

}  // namespace ibweave
