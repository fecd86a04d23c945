#pragma once

#include <span>
#include <vector>

#include "support/large_array.hpp"
#include "support/parallel.hpp"
#include "topology/switch_graph.hpp"

namespace ibweave {

std::vector<SwitchIndex> switches_with_hosts(const Fabric& fabric);

/// Distances from every switch to the switches that have hosts, which are known by their number
/// among those.
class HostDistances {
public:
    HostDistances(const SwitchGraph& graph, std::span<const SwitchIndex> host_switches,
                  const Workers& workers);

    std::span<const std::uint16_t> from(SwitchIndex at) const {
        return {distances_.data() + at * width_, width_};
    }

private:
    std::size_t width_;
    LargeArray<std::uint16_t> distances_;
};

/// The distances of all ordered pairs of switches, each times the `weights` of both.
std::uint64_t total_distance(const SwitchGraph& graph, std::span<const unsigned> weights,
                             const Workers& workers);

/// One breadth-first search from several switches at once.
struct Layers {
    Layers(const SwitchGraph& graph, std::vector<SwitchIndex> sources);

    std::vector<SwitchIndex> nearest_first;
    std::vector<std::uint32_t> distance;  ///< By switch; no_index if there is no source.
};

/// By switch: the fewest cables between it and any of these, or no_index.
inline std::vector<unsigned> distances_from(const SwitchGraph& graph,
                                            std::vector<SwitchIndex> sources) {
    return Layers(graph, std::move(sources)).distance;
}

}  // namespace ibweave
