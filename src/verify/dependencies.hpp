#pragma once

#include <span>
#include <string>
#include <vector>

#include "verify/turn_set.hpp"

namespace ibweave {

/// One lane of one link, as lane × links + link.
using ChannelIndex = std::uint32_t;

/// Channels of which each waits for credits from the next, and the last from the first.
using Cycle = std::vector<ChannelIndex>;

std::string describe_cycle(const Fabric& fabric, const Cycle& cycle);

bool has_cycle(const Fabric& fabric, const TurnSet& turns);

/// The channel dependency graph. `fabric` must outlive it.
class Dependencies {
public:
    /// Turns from or onto a port that leads to no switch are in no cycle, and count for nothing.
    Dependencies(const Fabric& fabric, TurnSet turns);

    /// Searches only from the turns that `proven` lacks, which has no cycle. Both are on one lane.
    Dependencies(const Fabric& fabric, TurnSet turns, const TurnSet& proven);

    /// Empty if there is none.
    const Cycle& cycle() const { return cycle_; }

    /// Adds the turns unless they close a cycle, which is then returned. The graph must have none.
    Cycle add_if_safe(std::span<const Turn> turns);

private:
    bool rises(Turn turn) const;
    Cycle number_channels();
    Cycle shortest_cycle_through(ChannelIndex start) const;

    const Fabric& fabric_;
    TurnSet turns_;
    std::vector<std::uint32_t> level_;  ///< By channel. Every turn raises it. Empty if not known.
    Cycle cycle_;
};

}  // namespace ibweave
