// Distances between all switches and those that have hosts.
//
// Idea. Breadth-first searches run side by side, with one bit of a word for each source.
//
// Cost. One search for each 64 switches that have hosts.

#include "topology/host_distances.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <map>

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
    std::size_t count = sources.size();
    reached.resize(graph.switch_count());
    std::vector<std::pair<SwitchIndex, SourceSet>> front;
    for (std::size_t bit = 0; bit < sources.size(); ++bit) {
        arriving[sources[bit]] = SourceSet{1} << bit;
    }
    for (unsigned distance = 0; count > 0; ++distance) {
        front.clear();
        for (const SwitchIndex at : std::span(reached).first(count)) {
            front.emplace_back(at, arriving[at]);
            arrive(at, arriving[at], distance);
            seen[at] |= std::exchange(arriving[at], 0);
        }
        count = 0;
        for (const auto& [at, set] : front) {
            for (const Bundle& bundle : graph.neighbours(at)) {
                const SourceSet fresh = set & ~seen[bundle.peer];
                if (fresh == 0) continue;
                if (arriving[bundle.peer] == 0) reached[count++] = bundle.peer;
                arriving[bundle.peer] |= fresh;
            }
        }
    }
}

}  // namespace

std::vector<SwitchIndex> switches_with_hosts(const Fabric& fabric) {
    std::vector<SwitchIndex> found;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        if (fabric.hosts_on(at) > 0) found.push_back(at);
    }
    return found;
}

HostDistances::HostDistances(const SwitchGraph& graph, std::span<const SwitchIndex> host_switches,
                             const Workers& workers)
    : width_(host_switches.size()), distances_(width_ * graph.switch_count()) {
    workers.for_each_range(
        width_, sources_at_once, [&](std::size_t first, std::size_t end, unsigned) {
            search_from(graph, host_switches.subspan(first, end - first),
                        [&](SwitchIndex at, SourceSet set, unsigned distance) {
                            std::uint16_t* row = &distances_[at * width_ + first];
                            for (; set != 0; set &= set - 1)
                                row[std::countr_zero(set)] = static_cast<std::uint16_t>(distance);
                        });
        });
}

std::uint64_t total_distance(const SwitchGraph& graph, std::span<const unsigned> weights,
                             const Workers& workers) {
    std::map<unsigned, std::vector<SwitchIndex>> by_weight;
    for (SwitchIndex at = 0; at < weights.size(); ++at) {
        if (weights[at] > 0) by_weight[weights[at]].push_back(at);
    }
    std::atomic<std::uint64_t> total = 0;
    for (const auto& alike : by_weight) {
        workers.for_each_range(alike.second.size(), sources_at_once,
                               [&](std::size_t first, std::size_t end, unsigned) {
                                   std::uint64_t sum = 0;
                                   search_from(
                                       graph, std::span(alike.second).subspan(first, end - first),
                                       [&](SwitchIndex at, SourceSet set, std::uint64_t distance) {
                                           sum += distance * weights[at] * std::popcount(set);
                                       });
                                   total += sum * alike.first;
                               });
    }
    return total;
}

Layers::Layers(const SwitchGraph& graph, std::vector<SwitchIndex> sources)
    : nearest_first(std::move(sources)), distance(graph.switch_count(), no_index) {
    for (const SwitchIndex source : nearest_first) distance[source] = 0;
    for (std::size_t next = 0; next < nearest_first.size(); ++next) {
        const SwitchIndex at = nearest_first[next];
        for (const Bundle& bundle : graph.neighbours(at)) {
            if (distance[bundle.peer] != no_index) continue;
            distance[bundle.peer] = distance[at] + 1;
            nearest_first.push_back(bundle.peer);
        }
    }
}

}  // namespace ibweave
