#pragma once

#include <span>

#include "update/channel_order.hpp"
#include "update/turn_tracer.hpp"

namespace ibweave {

/// The turns of `goal`, and as many of those that `lfts` make towards `lids` as fit in with them.
/// Those that more LIDs take go first.
ChannelOrder tolerate_turns(const Fabric& fabric, const TurnSet& goal, const Lfts& lfts,
                            std::span<const Lid> lids, TurnTracer& tracer);

/// The two switches whose entries make a turn that is not tolerated.
struct Conflict {
    SwitchIndex first;
    SwitchIndex second;
};

/// Starts the tracer on `columns`, and lists what it meets.
std::vector<Conflict> find_conflicts(const Fabric& fabric, const TurnSet& tolerated,
                                     const Columns& columns, TurnTracer& tracer);

/// Takes out of `trees` the ports by which they could close a cycle with the turns of `order`, or
/// with each other. `graph` gives the trees their VLs. `frozen` switches keep theirs.
void cut_trees(const Fabric& fabric, ChannelOrder order, const TransitionGraph& graph,
               const std::vector<bool>& frozen, TreesOnSls& trees);

}  // namespace ibweave
