#pragma once

#include <string>

#include "topology/topology.hpp"

namespace ibweave {

/// Whether routing it twice, to compare the results, costs nothing worth saving.
bool is_small(const Fabric& fabric);

/// Two or fewer spines over two leaves, which form a line or a square too.
bool is_a_tiny_tree(const Fabric& fabric);

/// Whether most cables join two switches that have hosts.
bool is_direct(const Fabric& fabric);

/// Whether it is neither a grid nor any other direct network.
bool is_meant_as_a_tree(const Topology& topology);

/// Such as "8x8x8 torus".
std::string describe(const Topology& topology, const std::optional<GridRecord>& known = {});

}  // namespace ibweave
