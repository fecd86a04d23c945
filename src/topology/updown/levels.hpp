#pragma once

#include "topology/updown/hierarchy.hpp"

#include <vector>

namespace ibweave {

/// By switch: the fewest cables between it and a top switch, which is one without a parent.
std::vector<unsigned> find_levels(const SwitchGraph& graph, const Hierarchy& hierarchy);

}  // namespace ibweave
