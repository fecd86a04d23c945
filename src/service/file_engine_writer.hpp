#pragma once

#include <chrono>
#include <filesystem>
#include <functional>

#include "control/rollout.hpp"
#include "live/subnet_scan.hpp"

namespace ibweave {

/// How to reach an SM that runs OpenSM's `file` engine.
struct FileEngine {
    std::filesystem::path lfts_file;
    std::string reload_command;  ///< For the shell.
    std::chrono::seconds load_timeout{60};
};

/// Sleeps, and returns false at once if the service is to stop.
using Pause = std::function<bool(std::chrono::milliseconds)>;

/// Has the SM load one stage after another, and reads each back from the switches. It throws Error,
/// with the cause, for one that is not confirmed.
class FileEngineWriter : public SwitchWriter {
public:
    /// `read` are the LFTs that the stages start from. All else must outlive the writer.
    FileEngineWriter(const FileEngine& sm, const SubnetScan& scan, const Sweep& sweep,
                     const Lfts& read, std::chrono::milliseconds stage_pause, const Pause& pause);

    bool write_at_once(bool has_changes) override;
    bool write(const Stage& stage) override;

private:
    void write_file(const Lfts& lfts) const;
    void load(Lfts next);
    void await_block(SwitchIndex at, unsigned block,
                     std::chrono::steady_clock::time_point deadline) const;

    const FileEngine& sm_;
    const SubnetScan& scan_;
    const Sweep& sweep_;
    Lfts loaded_;
    std::chrono::milliseconds stage_pause_;
    const Pause& pause_;
};

}  // namespace ibweave
