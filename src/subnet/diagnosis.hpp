#pragma once

#include <optional>
#include <string>

#include "tables/memory.hpp"

namespace ibweave {

/// In the places that `memory` knows, if the fabric still fits those. It may be null.
std::optional<Embedding> find_grid(const Fabric& fabric, const Memory* memory);

/// Two or fewer spines over two leaves, which form a line or a square too.
bool is_a_tiny_tree(const Fabric& fabric);

/// Whether most cables join two switches that have hosts.
bool is_direct(const Fabric& fabric);

/// Whether it is neither a grid nor any other direct network.
bool is_meant_as_a_tree(const Fabric& fabric);

/// Such as "8x8x8 torus".
std::string describe_topology(const Fabric& fabric, const Memory* memory);

}  // namespace ibweave
