// Which installed routes stand in the way of the wanted ones?
//
// Idea. The wanted turns come first. The installed ones are then added for as long as they close no
// cycle, the most used first, which is the greedy answer to a problem that is hard in general: the
// lightest set of edges whose removal leaves no cycle.
//
// Cost. A step for each entry of the LIDs that change, and the searches of the channel order.

#include "update/conflicts.hpp"

#include <algorithm>
#include <unordered_map>

namespace ibweave {

namespace {

struct TurnHash {
    std::size_t operator()(Turn turn) const {
        return ((std::size_t{turn.in} * 256 + number(turn.out)) * most_vls + number(turn.in_vl)) *
                   most_vls +
               number(turn.out_vl);
    }
};

}  // namespace

ChannelOrder tolerate_turns(const Fabric& fabric, const TurnSet& goal, const Lfts& lfts,
                            std::span<const Lid> lids, TurnTracer& tracer) {
    std::unordered_map<Turn, std::int64_t, TurnHash> uses;
    for (const Lid lid : lids) {
        tracer.start({lid, lfts.column(lid), lfts.column(lid)}, [&](Turn turn) {
            if (!goal.contains(turn)) ++uses[turn];
        });
    }
    std::vector<std::pair<std::int64_t, Turn>> by_use;
    by_use.reserve(uses.size());
    for (const auto& [turn, count] : uses) by_use.emplace_back(-count, turn);
    std::ranges::sort(by_use);

    ChannelOrder order(fabric, goal);
    for (const auto& [count, turn] : by_use) {
        order.try_turn(turn);
        order.keep();
    }
    return order;
}

std::vector<Conflict> find_conflicts(const Fabric& fabric, const TurnSet& tolerated,
                                     const Columns& columns, TurnTracer& tracer) {
    std::vector<Conflict> conflicts;
    tracer.start(columns, [&](Turn turn) {
        const Link& in = fabric.links()[turn.in];
        if (!tolerated.contains(turn)) conflicts.push_back({in.owner, in.peer_switch});
    });
    return conflicts;
}

void cut_trees(const Fabric& fabric, ChannelOrder order, const TransitionGraph& graph,
               const std::vector<bool>& frozen, TreesOnSls& trees) {
    for (auto& [lid, old] : trees) {
        for (const Turn turn : graph.turns_of_tree(old.tree, {}, old.sl)) {
            const SwitchPort output{fabric.links()[turn.in].peer_switch, turn.out};
            if (!order.try_turn(turn) && !frozen[output.owner]) std::erase(old.tree, output);
            order.keep();
        }
    }
}

}  // namespace ibweave
