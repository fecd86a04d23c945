#pragma once

#include <optional>

#include "fabric/grid.hpp"
#include "topology/switch_graph.hpp"

namespace ibweave {

/// Finds a HyperX of two or more dimensions from the cabling alone, with up to a quarter of its
/// switches and of the other cables missing. One with no side above three is a torus, which
/// recognise_grid finds.
std::optional<Embedding> recognise_hyperx(const SwitchGraph& graph);

}  // namespace ibweave
