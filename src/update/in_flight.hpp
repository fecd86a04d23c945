#pragma once

#include <chrono>
#include <memory>

#include "update/stage.hpp"

namespace ibweave {

/// A stage among the tables that it is written to.
struct StageInPlace {
    std::shared_ptr<const Fabric> fabric;
    const LidMap& lids;
    const Lfts& before;
    const TreesOnSls& trees;  ///< Of those that the stage changes, either version.
    const Stage& stage;
    const Workers& workers;

    /// On one VL and with no sick switch, the tables tell where a packet can wait.
    bool is_traceable = true;
};

/// The entries and branches that stages have replaced, for as long as packets that took them may
/// still be in the fabric. It reads no clock.
class PacketsInFlight {
public:
    using Time = std::chrono::steady_clock::time_point;

    /// The stage has just been written. A packet may wait `per_switch` at each switch.
    void note(const StageInPlace& written, Time now, Time::duration per_switch);

    /// Whether any may be left. It forgets those that cannot.
    bool are_left_at(Time now);

    /// Whether they could close a loop with the packets of the `next` stage.
    bool conflict_with(const StageInPlace& next) const;

    /// When the last of them has arrived or has been discarded.
    Time end() const;

private:
    struct Replaced {
        std::shared_ptr<const Fabric> fabric;
        std::vector<EntryChange> entries;
        Mfts trees;
        Time end;
    };

    std::vector<Replaced> stages_;
};

/// Whether some host does not reach a LID by the LFTs `now`, that it reaches by the `wanted` ones.
/// The same counts for a switch's traps, which go to the LID `sm`.
bool loses_traffic(const Fabric& fabric, const LidMap& lids, const Lfts& now, const Lfts& wanted,
                   Lid sm);

}  // namespace ibweave
