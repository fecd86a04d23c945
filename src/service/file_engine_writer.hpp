#pragma once

#include <functional>
#include <set>

#include "control/rollout.hpp"
#include "live/subnet_scan.hpp"
#include "service/file_engine.hpp"
#include "service/live_tables.hpp"

namespace ibweave {

/// Sleeps, and returns false at once if the service is to stop.
using Pause = std::function<bool(std::chrono::milliseconds)>;

/// Has the SM load one stage after another, and reads each back from the switches. A stage that
/// some of them ignore is not confirmed. For any other failure it throws Error, with the cause.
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

    /// What has kept a stage from being confirmed.
    const IgnoredEntries& ignored() const { return ignored_; }

    /// After the last stage: has the SM change each switch's entry for its own LID, and change it
    /// back, which moves no host's route. Returns those that take the write.
    std::vector<SwitchIndex> try_out(std::span<const SwitchIndex> switches);

private:
    using Clock = std::chrono::steady_clock;

    bool confirm(Lfts next);
    /// Returns the entries that the switches ignore.
    IgnoredEntries load(Lfts next);
    void await_sweep();
    /// Takes out the blocks that have arrived, until none does for a while.
    void await_blocks(std::vector<LftBlock>& blocks);
    IgnoredEntries strike_off_loaded(std::vector<LftBlock>& blocks) const;
    std::vector<Lid> unloaded_lids(LftBlock block, const SmpData& held) const;
    void note_departures(const IgnoredEntries& missing);
    [[noreturn]] void refuse_unread_file() const;

    const FileEngine& sm_;
    Guid sm_port_;
    const SubnetScan& scan_;
    const Sweep& sweep_;
    Lfts loaded_;
    std::chrono::milliseconds stage_pause_;
    const Pause& pause_;
    std::set<EndpointIndex> departed_;  ///< Since the scan. The SM blanks their entries.
    IgnoredEntries ignored_;
};

}  // namespace ibweave
