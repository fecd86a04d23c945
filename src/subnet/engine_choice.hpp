#pragma once

#include "subnet/methods.hpp"

namespace ibweave {

/// How `auto` chooses. A running fabric changes engines only to and from dimension order.
Suitability judge_dimension_order(const Task& task, const Memory* memory);
Suitability judge_general(const Task& task, const Memory* memory, const UnicastMethod& general,
                          const UnicastMethod& tree);

}  // namespace ibweave
