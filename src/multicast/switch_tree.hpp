#pragma once

#include <vector>

#include "fabric/fabric.hpp"
#include "tables/multicast_tables.hpp"

namespace ibweave {

/// A tree of switches, as the link from each one but the root to its parent. Every link comes after
/// the link of its parent.
using SwitchTree = std::vector<LinkIndex>;

/// The switches that the group's senders and receivers are attached to, sorted.
std::vector<SwitchIndex> member_switches(const Fabric& fabric, const Group& group);

/// The union of the output ports on the paths through `tree` from each sender to each other
/// receiver. `tree` must touch all member switches.
MulticastTree union_of_paths(const Fabric& fabric, const Group& group, const SwitchTree& tree);

}  // namespace ibweave
