#pragma once

#include "fabric/fabric.hpp"
#include "plugin/opensm.hpp"
#include "tables/multicast_tables.hpp"

namespace ibweave {

/// All the groups that share a multicast LID, as one. Any member may send, and OpenSM does not
/// report a change of join state, so every member is both a sender and a receiver.
Group read_live_group(const osm_mgrp_box_t& box, const Fabric& fabric);

/// Sets the masks, which OpenSM has cleared. Throws RoutingError, having set none, if a switch of
/// the tree has no room for the LID.
void install_tree(osm_subn_t& subnet, const Fabric& fabric, Lid lid, const MulticastTree& tree);

}  // namespace ibweave
