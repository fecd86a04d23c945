#pragma once

#include <optional>

#include "multicast/hanging_tree.hpp"

namespace ibweave {

/// The tree for a group whose members or fabric have changed. Members keep their paths to each
/// other where `kept` has those. If a fault has driven the tree from `home`, new members join a
/// switch of that if they can. Nothing if `kept` has no cable that is still of use.
std::optional<MulticastTree> graft(const TreePlanner& planner, const Group& group,
                                   const Uplinks& kept, const MulticastTree& home);

/// The ports that graft() would add to the connected `tree` of a group whose members all send and
/// receive, for one more member. None if it would not keep that tree.
MulticastTree graft_for(SwitchPort newcomer, const TreePlanner& planner, const MulticastTree& tree,
                        const MulticastTree& home, double weight);

}  // namespace ibweave
