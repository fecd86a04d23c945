#pragma once

#include <chrono>
#include <filesystem>
#include <functional>

#include "live/subnet_scan.hpp"
#include "subnet/driver.hpp"

namespace ibweave {

/// How to reach an SM that runs OpenSM's `file` engine.
struct FileEngine {
    std::filesystem::path lfts_file;
    std::string reload_command;  ///< For the shell.
    std::chrono::seconds load_timeout{60};
};

/// Sleeps, and returns false at once if the service is to stop.
using Pause = std::function<bool(std::chrono::milliseconds)>;

/// Has the SM load one stage after another, and reads each back from the switches. All that it
/// refers to must outlive it.
struct FileEngineWriter {
    /// `held` are the LFTs that the driver's stages start from. Throws Error if a stage is not
    /// confirmed. The switches then hold a mix of that and the one before, which is proven.
    void write_stages(Lfts held) const;

    void write_file(const Lfts& lfts) const;
    void load(const Lfts& before, const Lfts& after) const;
    void await_block(const Lfts& lfts, SwitchIndex at, unsigned block,
                     std::chrono::steady_clock::time_point deadline) const;

    const FileEngine& sm;
    const SubnetScan& scan;
    const SubnetDriver& subnet;
    std::chrono::milliseconds stage_pause;
    const Pause& pause;
};

}  // namespace ibweave
