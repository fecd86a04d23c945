#pragma once

#include <optional>
#include <string>

#include "subnet/methods.hpp"

namespace ibweave {

/// In the places that `memory` knows, if the fabric still fits those. It may be null.
std::optional<Embedding> find_grid(const Fabric& fabric, const Memory* memory);

/// Whether it is neither a grid nor any other direct network.
bool is_meant_as_a_tree(const Fabric& fabric);

/// Such as "8x8x8 torus".
std::string describe_topology(const Fabric& fabric, const Memory* memory);

/// How `auto` chooses. A running fabric changes engines only to and from dimension order.
Suitability judge_dimension_order(const Task& task, const Memory* memory);
Suitability judge_general(const Task& task, const Memory* memory, const UnicastMethod& general,
                          const UnicastMethod& tree);

}  // namespace ibweave
