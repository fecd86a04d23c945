#pragma once

#include "subnet/methods.hpp"
#include "unicast/draft.hpp"

namespace ibweave {

/// How `auto` chooses. A running fabric changes engines only to and from dimension order.
Suitability judge_dimension_order(const Request& request, unsigned lanes, const Memory* memory);
Suitability judge_general(const Request& request, unsigned lanes, const Memory* memory);

}  // namespace ibweave
