#pragma once

#include "theses/hypercube/labelling.hpp"
#include "theses/hypercube/placement.hpp"

#include <optional>

namespace ibweave {

/// The order in which spares are tried for a faulty node.
enum class SpareOrder : std::uint8_t {
    BitOrdering,  ///< Its twin, and then the twins of its neighbours from the highest bit down.
    TableLookup,  ///< All within two hops, nearest first.
};

/// The largest complete binary tree in the base cube of a flexible hypercube, with dilation at most
/// 4, congestion 1 and load 1. Nothing if this method finds none. `health` is by node.
std::optional<Placement> embed_binary_tree(const LabelledCube& cube,
                                           const std::vector<Health>& health, SpareOrder order);

}  // namespace ibweave
