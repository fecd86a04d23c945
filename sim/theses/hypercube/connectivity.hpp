#pragma once

#include "theses/hypercube/adjacency.hpp"

namespace ibweave {

/// The fewest nodes whose loss splits the graph; for a complete one, its degree.
unsigned node_connectivity(const Adjacency& graph);

}  // namespace ibweave
