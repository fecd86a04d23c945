#pragma once

#include <optional>

#include "multicast/tree_planner.hpp"

namespace ibweave {

/// The tree for a group whose members have changed, in which all that stay keep their paths.
/// Nothing if `previous` has no cable that is still needed, or is no longer a safe tree.
std::optional<MulticastTree> graft(const TreePlanner& planner, const Group& group,
                                   const MulticastTree& previous);

}  // namespace ibweave
