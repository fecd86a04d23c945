#pragma once

#include <optional>

#include "multicast/tree_planner.hpp"

namespace ibweave {

/// The ports of `tree` that lead to switches.
MulticastTree cables_of(const Fabric& fabric, MulticastTree tree);

/// The tree for a group whose members or fabric have changed. Members keep their paths to each
/// other where those are whole. Nothing if `previous` has no cable that is still of use.
std::optional<MulticastTree> graft(const TreePlanner& planner, const Group& group,
                                   const MulticastTree& previous);

}  // namespace ibweave
