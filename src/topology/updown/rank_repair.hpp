#pragma once

#include "topology/switch_graph.hpp"

namespace ibweave {

/// Orders of the switches, as ranks, in which each but the first has an earlier neighbour and few
/// cables point otherwise than in `old`. There is one if `old` needs no repair, and else two.
/// `old` may have gaps, and no_index for new switches, which go before those below them in `depth`.
std::vector<Ranks> repair_ranks(const SwitchGraph& graph, std::span<const std::uint32_t> old,
                                std::span<const std::uint32_t> depth);

/// One such order with the new switches at the end, where they turn no cable round.
Ranks with_new_switches_last(const SwitchGraph& graph, Ranks old,
                             std::span<const std::uint32_t> depth);

}  // namespace ibweave
