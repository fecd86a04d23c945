#pragma once

#include <functional>
#include <set>

#include "control/rollout.hpp"
#include "live/subnet_scan.hpp"
#include "service/file_engine.hpp"

namespace ibweave {

/// Sleeps, and returns false at once if the service is to stop.
using Pause = std::function<bool(std::chrono::milliseconds)>;

/// Has the SM load one stage after another, and reads each back from the switches. It throws Error,
/// with the cause, for one that is not confirmed.
class FileEngineWriter : public SwitchWriter {
public:
    /// `read` are the LFTs that the stages start from. All else must outlive the writer.
    FileEngineWriter(const FileEngine& sm, Guid sm_port, const SubnetScan& scan, const Sweep& sweep,
                     const Lfts& read, std::chrono::milliseconds stage_pause, const Pause& pause);

    /// Has the SM load the LFTs that were read, which changes no route. It never reads a switch,
    /// and skips the blocks that match its own copy, so only then can it undo what another has
    /// written.
    void restate();

    bool write_at_once(bool has_changes) override;
    bool write(const Stage& stage) override;

private:
    using Clock = std::chrono::steady_clock;

    void load(Lfts next);
    void await_blocks(std::vector<LftBlock> blocks, const std::function<bool()>& is_file_read);
    std::vector<Lid> unloaded_lids(LftBlock block, const SmpData& held) const;
    void note_departures(std::span<const Lid> lids);
    [[noreturn]] void refuse_unread_file() const;

    const FileEngine& sm_;
    Guid sm_port_;
    const SubnetScan& scan_;
    const Sweep& sweep_;
    Lfts loaded_;
    std::chrono::milliseconds stage_pause_;
    const Pause& pause_;
    std::set<EndpointIndex> departed_;  ///< Since the scan. The SM blanks their entries.
};

}  // namespace ibweave
