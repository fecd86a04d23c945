#pragma once

#include "fabric/fabric.hpp"
#include "topology/generate/graphs.hpp"

#include <cstdint>
#include <vector>

namespace ibweave {

using Node = std::uint32_t;

/// A simple graph: each node's neighbours, sorted. Parallel cables count as one.
using Adjacency = std::vector<std::vector<Node>>;

Adjacency adjacency_of(const Graph& graph);
/// The nodes are the switches.
Adjacency adjacency_of(const Fabric& fabric);

bool are_joined(const Adjacency& graph, Node one, Node other);
/// By node; no_index where there is no way.
std::vector<unsigned> distances_from(const Adjacency& graph, Node start);
/// The same graph, in which node n is called `names[n]`.
Adjacency renamed(const Adjacency& graph, const std::vector<Node>& names);

}  // namespace ibweave
