#pragma once

#include "topology/switch_graph.hpp"

namespace ibweave {

/// By switch: its place in an order in which every switch but the first has an earlier neighbour,
/// and which departs from `depth` (a permutation, top switches first) only where it must.
Ranks rank_switches(const Fabric& fabric, const SwitchGraph& graph,
                    std::span<const std::uint32_t> depth);

/// Whether each cable has the same upper end in both orders, which then allow the same routes.
bool orient_alike(const SwitchGraph& graph, std::span<const std::uint32_t> one,
                  std::span<const std::uint32_t> other);

}  // namespace ibweave
