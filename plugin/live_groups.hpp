#pragma once

#include "fabric/fabric.hpp"
#include "plugin/opensm.hpp"
#include "subnet/groups/group_policy.hpp"

namespace ibweave {

/// The groups that share one multicast LID. Members outside `fabric` are left out.
std::vector<SaGroup> read_live_groups(const osm_mgrp_box_t& box, const Fabric& fabric);

}  // namespace ibweave
