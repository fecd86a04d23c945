#pragma once

#include "fabric/fabric.hpp"
#include "plugin/opensm.hpp"
#include "subnet/groups/group_policy.hpp"

namespace ibweave {

/// The groups that share one multicast LID. Members outside `fabric` are left out.
std::vector<SaGroup> read_live_groups(const osm_mgrp_box_t& box, const Fabric& fabric);

/// Sets the masks, which OpenSM has cleared. Throws RoutingError, having set none, if a switch of
/// the tree has no room for the LID.
void install_tree(osm_subn_t& subnet, const Fabric& fabric, Lid lid, const MulticastTree& tree);

}  // namespace ibweave
