// Finds the top of a tree with no list of roots.
//
// Idea. Levels counted from the nearest host go wrong as soon as a spine has a host or a leaf has
// none. Instead each switch is scored by the sum of its squared distances to all hosts. A top
// switch is fairly near to every host; a lower one is nearer to a few and farther from the rest,
// which squaring punishes. A stray host or a dead cable moves a score very little. Roots that
// the operator has named come first whatever they score.
//
// Cost. One breadth-first search for each 64 switches that have hosts, one bit to a source.

#include "topology/hierarchy.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/large_array.hpp"
#include "support/permutation.hpp"
#include "topology/lateral_links.hpp"
#include "topology/switch_ranks.hpp"

namespace ibweave {

namespace {

using SourceSet = std::uint64_t;
constexpr std::size_t sources_at_once = 64;

/// Calls `arrive(switch, set, distance)` with the set of `sources` at each distance of each switch.
template <typename Arrive>
void search_from(const SwitchGraph& graph, std::span<const SwitchIndex> sources, Arrive arrive) {
    std::vector<SourceSet> seen(graph.switch_count());
    std::vector<SourceSet> arriving(graph.switch_count());
    std::vector<SwitchIndex> reached(sources.begin(), sources.end());
    std::vector<std::pair<SwitchIndex, SourceSet>> front;
    for (std::size_t bit = 0; bit < sources.size(); ++bit) {
        arriving[sources[bit]] = SourceSet{1} << bit;
    }
    for (unsigned distance = 0; !reached.empty(); ++distance) {
        front.clear();
        for (const SwitchIndex at : reached) {
            front.emplace_back(at, arriving[at]);
            arrive(at, arriving[at], distance);
            seen[at] |= std::exchange(arriving[at], 0);
        }
        reached.clear();
        for (const auto& [at, set] : front) {
            for (const Bundle& bundle : graph.neighbours(at)) {
                const SourceSet fresh = set & ~seen[bundle.peer];
                if (fresh != 0 && arriving[bundle.peer] == 0) reached.push_back(bundle.peer);
                arriving[bundle.peer] |= fresh;
            }
        }
    }
}

/// Distances from every switch to the switches that have hosts, which are known by their number
/// among those.
class HostDistances {
public:
    HostDistances(const SwitchGraph& graph, std::span<const SwitchIndex> host_switches,
                  const Workers& workers)
        : width_(host_switches.size()), distances_(width_ * graph.switch_count()) {
        const std::size_t batches = (width_ + sources_at_once - 1) / sources_at_once;
        workers.for_each(batches, [&](std::size_t batch, unsigned) {
            const std::size_t first = batch * sources_at_once;
            const auto sources =
                host_switches.subspan(first, std::min(sources_at_once, width_ - first));
            search_from(graph, sources, [&](SwitchIndex at, SourceSet set, unsigned distance) {
                std::uint16_t* row = &distances_[at * width_ + first];
                for (; set != 0; set &= set - 1) {
                    row[std::countr_zero(set)] = static_cast<std::uint16_t>(distance);
                }
            });
        });
    }

    std::span<const std::uint16_t> from(SwitchIndex at) const {
        return {distances_.data() + at * width_, width_};
    }

private:
    std::size_t width_;
    LargeArray<std::uint16_t> distances_;
};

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

std::vector<SwitchIndex> sort_from_the_top(const Fabric& fabric, const HostDistances& distances,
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
    std::vector<SwitchIndex> order(fabric.switch_count());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](SwitchIndex at) {
        return std::pair(!fabric.switches()[at].is_named_root, score[at]);
    });
    return order;
}

/// By switch: whether some switch below it has hosts.
std::vector<bool> above_hosts(const Fabric& fabric, const SwitchGraph& graph,
                              std::span<const SwitchIndex> top_down,
                              std::span<const std::uint32_t> depth) {
    std::vector<bool> above(fabric.switch_count());
    for (auto at = top_down.rbegin(); at != top_down.rend(); ++at) {
        if (!above[*at] && fabric.hosts_on(*at) == 0) continue;
        for (const Bundle& bundle : graph.neighbours(*at)) {
            if (depth[bundle.peer] < depth[*at]) above[bundle.peer] = true;
        }
    }
    return above;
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

Hierarchy find_hierarchy(const Fabric& fabric, const SwitchGraph& graph, const Workers& workers) {
    std::vector<SwitchIndex> host_switches;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        if (fabric.hosts_on(at) > 0) host_switches.push_back(at);
    }
    const HostDistances distances(graph, host_switches, workers);
    const std::vector<SwitchIndex> top_down = sort_from_the_top(fabric, distances, host_switches);

    Hierarchy hierarchy;
    hierarchy.depth = inverse_permutation(top_down);
    hierarchy.rank = rank_switches(fabric, graph, hierarchy.depth);
    hierarchy.host_switches = in_position_order(
        host_switches, distances, above_hosts(fabric, graph, top_down, hierarchy.depth));
    return hierarchy;
}

Hierarchy find_hierarchy(const Fabric& fabric, const Workers& workers) {
    return find_hierarchy(fabric, without_lateral_links(fabric), workers);
}

}  // namespace ibweave
