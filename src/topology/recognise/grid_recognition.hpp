#pragma once

#include <optional>

#include "fabric/grid.hpp"
#include "topology/switch_graph.hpp"

namespace ibweave {

/// Finds a torus, mesh or hypercube from the cabling alone, with up to a quarter of its switches
/// missing. A ring of four is found as two sides of two, which it is.
std::optional<Embedding> recognise_grid(const SwitchGraph& graph);

/// Puts each switch whose place is no_index where its cables say it belongs. Nothing unless all
/// then have a place of their own and every cable joins neighbours.
std::optional<Embedding> complete_embedding(const SwitchGraph& graph, Embedding partial);

/// The pairs of neighbours in the grid that are both there, and have no cable between them.
std::size_t count_missing_links(const SwitchGraph& graph, const Embedding& embedding);

}  // namespace ibweave
