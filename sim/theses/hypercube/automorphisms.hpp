#pragma once

// All that is asked of bliss. In a build without it, both functions throw RoutingError.

#include <functional>

#include "theses/hypercube/adjacency.hpp"

namespace ibweave {

/// Calls `visit` with each generator of the automorphism group, as the image of each node.
void for_each_generator(const Adjacency& graph, std::function<void(const unsigned*)> visit);

/// By node: a name under which isomorphic graphs are equal.
std::vector<Node> canonical_names(const Adjacency& graph);

}  // namespace ibweave
