#pragma once

#include <span>

#include "fabric/fabric.hpp"
#include "tables/mfts.hpp"
#include "topology/switch_graph.hpp"

namespace ibweave {

/// The tree of last resort: each switch hangs on its earliest neighbour in `rank`. Its paths go up
/// and then down, so they are safe, but all groups share the same few links.
MulticastTree plain_tree(const Fabric& fabric, const SwitchGraph& graph,
                         std::span<const std::uint32_t> rank, const Group& group);

}  // namespace ibweave
