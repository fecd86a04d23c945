#pragma once

#include "multicast/tree_planner.hpp"

namespace ibweave {

/// The group's senders, in one set for each tree that its mode asks for. There is always one set.
std::vector<std::vector<EndpointIndex>> senders_by_tree(const TreePlanner& planner,
                                                        const Group& group);

}  // namespace ibweave
