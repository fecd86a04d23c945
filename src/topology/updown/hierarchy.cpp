// Finds the levels of a tree with no list of roots.
//
// Idea. There are two readings, and neither suits all trees.
//  1. Each switch is scored by the sum of its squared distances to all hosts. A top switch is
//     fairly near to every host; a lower one is nearer to a few and farther from the rest, which
//     squaring punishes. Stray hosts and empty leaves hardly move a score. But where no top switch
//     is near to all hosts, as in director chassis, leaves score better than the switches above.
//  2. Levels are counted up from the leaves. That takes an empty leaf for a top switch.
// Where they disagree, the one wins under which less traffic would turn from down to up. Roots that
// the operator has named come first in both.
//
// Cost. The distances to the hosts, and if the readings disagree, a few searches more.

#include "topology/updown/hierarchy.hpp"

#include <algorithm>
#include <array>

#include "support/sequences.hpp"
#include "topology/host_distances.hpp"
#include "topology/recognise/lateral_links.hpp"
#include "topology/updown/switch_ranks.hpp"
#include "topology/updown/transit_traffic.hpp"

namespace ibweave {

namespace {

constexpr std::size_t targets_to_judge_levels = 12;

/// For each of `host_switches`: its compute nodes, or if the fabric has none, all its hosts.
std::vector<unsigned> weights_of(const Fabric& fabric, std::span<const SwitchIndex> host_switches) {
    std::vector<unsigned> compute_nodes(fabric.switch_count());
    for (const Endpoint& port : fabric.endpoints())
        compute_nodes[port.attached_switch] += port.carries_traffic() && port.computes ? 1 : 0;
    const bool has_any = std::ranges::max(compute_nodes) > 0;
    std::vector<unsigned> weights;
    for (const SwitchIndex at : host_switches)
        weights.push_back(has_any ? compute_nodes[at] : fabric.hosts_on(at));
    return weights;
}

std::vector<SwitchIndex> sort_by_score(const Fabric& fabric, const HostDistances& distances,
                                       std::span<const SwitchIndex> host_switches) {
    const std::vector<unsigned> weights = weights_of(fabric, host_switches);
    std::vector<std::uint64_t> score(fabric.switch_count());
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        const auto row = distances.from(at);
        for (std::size_t target = 0; target < row.size(); ++target) {
            const std::uint64_t distance = row[target];
            score[at] += distance * distance * weights[target];
        }
    }
    return sorted_indices(fabric.switch_count(), {}, [&](SwitchIndex at) {
        return std::pair(!fabric.switches()[at].is_named_root, score[at]);
    });
}

std::vector<SwitchIndex> sort_by_height(const Fabric& fabric, const SwitchGraph& graph,
                                        std::vector<SwitchIndex> order) {
    const Layers layers(graph, filled_leaves(fabric, graph));
    std::ranges::stable_sort(order, std::greater{}, [&](SwitchIndex at) {
        return fabric.switches()[at].is_named_root ? no_index : layers.distance[at];
    });
    return order;
}

std::vector<std::uint32_t> choose_depths(const Fabric& fabric, const SwitchGraph& graph,
                                         const std::vector<SwitchIndex>& by_score) {
    std::vector<std::uint32_t> scored = inverse_permutation(by_score);
    std::vector<std::uint32_t> counted =
        inverse_permutation(sort_by_height(fabric, graph, by_score));
    if (orient_alike(graph, scored, counted)) return scored;
    const TransitTraffic transit(fabric, graph, targets_to_judge_levels);
    return transit.share_forbidden(counted) < transit.share_forbidden(scored) ? counted : scored;
}

/// Always going on to the nearest leaf left finishes each subtree before it enters another.
std::vector<SwitchIndex> in_position_order(std::span<const SwitchIndex> host_switches,
                                           const HostDistances& distances,
                                           const std::vector<bool>& above) {
    std::vector<SwitchIndex> order;
    std::vector<std::size_t> leaves_left;
    for (std::size_t target = 0; target < host_switches.size(); ++target) {
        if (!above[host_switches[target]]) leaves_left.push_back(target);
    }
    for (auto next = leaves_left.begin(); !leaves_left.empty();) {
        order.push_back(host_switches[*next]);
        leaves_left.erase(next);
        const auto row = distances.from(order.back());
        next = std::ranges::min_element(leaves_left, {}, [&](std::size_t at) { return row[at]; });
    }
    std::ranges::copy_if(host_switches, std::back_inserter(order),
                         [&](SwitchIndex at) { return above[at]; });
    return order;
}

}  // namespace

std::vector<SwitchIndex> filled_leaves(const Fabric& fabric, const SwitchGraph& graph) {
    std::vector<SwitchIndex> leaves = switches_with_hosts(fabric);
    const auto hosts_on = [&](SwitchIndex at) { return std::uint64_t{fabric.hosts_on(at)}; };
    std::uint64_t squares = 0;
    for (const SwitchIndex at : leaves) squares += hosts_on(at) * hosts_on(at);
    std::erase_if(
        leaves, [&](SwitchIndex at) { return 4 * hosts_on(at) * fabric.host_count() <= squares; });
    // Sides take long to find in a direct network, which has none.
    if (leaves.size() == fabric.switch_count()) return leaves;

    const std::vector<bool> side = find_sides(graph);
    std::array<std::uint64_t, 2> hosts{};
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at)
        hosts[side[at] ? 1 : 0] += hosts_on(at);
    std::erase_if(
        leaves, [&](SwitchIndex at) { return 4 * hosts[side[at] ? 1 : 0] <= fabric.host_count(); });
    return leaves;
}

std::vector<bool> above_hosts(const Fabric& fabric, const SwitchGraph& graph,
                              std::span<const std::uint32_t> depth) {
    std::vector<bool> above(fabric.switch_count());
    const auto depth_of = [&](SwitchIndex at) { return depth[at]; };
    for (const SwitchIndex at : sorted_indices(depth.size(), std::greater{}, depth_of)) {
        if (!above[at] && fabric.hosts_on(at) == 0) continue;
        for (const Bundle& bundle : graph.neighbours(at)) {
            if (depth[bundle.peer] < depth[at]) above[bundle.peer] = true;
        }
    }
    return above;
}

Hierarchy find_hierarchy(const Fabric& fabric, const SwitchGraph& graph, const Workers& workers) {
    const std::vector<SwitchIndex> host_switches = switches_with_hosts(fabric);
    const HostDistances distances(graph, host_switches, workers);

    Hierarchy hierarchy;
    hierarchy.depth = choose_depths(fabric, graph, sort_by_score(fabric, distances, host_switches));
    hierarchy.rank = rank_switches(fabric, graph, hierarchy.depth);
    hierarchy.host_switches =
        in_position_order(host_switches, distances, above_hosts(fabric, graph, hierarchy.depth));
    return hierarchy;
}

std::vector<unsigned> find_levels(const SwitchGraph& graph, const Hierarchy& hierarchy) {
    std::vector<SwitchIndex> tops;
    for (SwitchIndex at = 0; at < graph.switch_count(); ++at) {
        const auto is_parent = [&](const Bundle& bundle) {
            return hierarchy.depth[bundle.peer] < hierarchy.depth[at];
        };
        if (std::ranges::none_of(graph.neighbours(at), is_parent)) tops.push_back(at);
    }
    return distances_from(graph, std::move(tops));
}

}  // namespace ibweave
