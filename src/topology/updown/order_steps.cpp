// From one order of the switches to another, by steps that each leave some routes legal.
//
// Idea. Two orders allow the same routes over the cables that point the same way in both. So a step
// may turn any cables, as long as each switch keeps one that leads up. It places the switches in
// the wanted order, except that each waits for a neighbour that was earlier before. The first
// switch cannot change that way. But a path from the old to the new one can be turned round as a
// whole, since a route along it passes no switch between two earlier ones in either order.
//
// Invariant. With each step, a longer beginning of the order is that of the wanted one.
//
// Cost. A pass over the links for each step, of which there are about as many as a path has cables.

#include "topology/updown/order_steps.hpp"

#include <queue>

#include "support/sequences.hpp"
#include "topology/updown/switch_ranks.hpp"

namespace ibweave {

namespace {

/// From `start` to the first switch, always to the earliest neighbour.
std::vector<SwitchIndex> climb_from(SwitchIndex start, const SwitchGraph& graph,
                                    const Ranks& rank) {
    std::vector<SwitchIndex> path{start};
    while (rank[path.back()] > 0)
        path.push_back(std::ranges::min(graph.neighbours(path.back()), {}, [&](const Bundle& next) {
                           return rank[next.peer];
                       }).peer);
    return path;
}

Ranks beginning_with(std::span<const SwitchIndex> path, Ranks rank) {
    for (std::uint32_t& place : rank) place += static_cast<std::uint32_t>(path.size());
    for (std::uint32_t place = 0; place < path.size(); ++place) rank[path[place]] = place;
    return inverse_permutation(
        sorted_indices(rank.size(), {}, [&](SwitchIndex at) { return rank[at]; }));
}

/// Both orders must have the same first switch.
Ranks one_step_towards(const SwitchGraph& graph, const Ranks& from, const Ranks& to) {
    const std::vector<SwitchIndex> wanted = inverse_permutation(to);
    Ranks next(from.size(), no_index);
    std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> ready;
    ready.push(0);
    for (std::uint32_t placed = 0; !ready.empty();) {
        const SwitchIndex at = wanted[ready.top()];
        ready.pop();
        if (next[at] != no_index) continue;
        next[at] = placed++;
        for (const Bundle& bundle : graph.neighbours(at)) {
            if (from[at] < from[bundle.peer]) ready.push(to[bundle.peer]);
        }
    }
    return next;
}

}  // namespace

std::vector<CommonGround> steps_between(const Fabric& fabric, const SwitchGraph& graph, Ranks from,
                                        const Ranks& to) {
    std::vector<CommonGround> steps;
    // The first `path_size` switches of `next` are a path that it turns round.
    const auto step_to = [&](Ranks next, std::size_t path_size) {
        const auto is_common = [&](SwitchIndex one, SwitchIndex other) {
            const auto [early, late] = std::minmax(next[one], next[other]);
            return (from[one] < from[other]) == (next[one] < next[other]) ||
                   (late < path_size && early + 1 == late);
        };
        steps.push_back({SwitchGraph(fabric, is_common), next});
        from = std::move(next);
    };
    const std::vector<SwitchIndex> path = climb_from(inverse_permutation(to).front(), graph, from);
    if (path.size() > 1) step_to(beginning_with(path, from), path.size());
    while (!orient_alike(graph, from, to)) step_to(one_step_towards(graph, from, to), 0);
    return steps;
}

}  // namespace ibweave
