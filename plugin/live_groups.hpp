#pragma once

#include "fabric/fabric.hpp"
#include "formats/policy_file.hpp"
#include "plugin/opensm.hpp"

namespace ibweave {

struct LiveGroup {
    Mgid mgid{};
    unsigned service_level = 0;
    std::vector<EndpointIndex> members;
    std::vector<EndpointIndex> listeners;  ///< The members that have not joined to send only.
};

/// The groups that share one multicast LID. Members outside `fabric` are left out.
std::vector<LiveGroup> read_live_groups(const osm_mgrp_box_t& box, const Fabric& fabric);

/// Sets the masks, which OpenSM has cleared. Throws RoutingError, having set none, if a switch of
/// the tree has no room for the LID.
void install_tree(osm_subn_t& subnet, const Fabric& fabric, Lid lid, const MulticastTree& tree);

}  // namespace ibweave
