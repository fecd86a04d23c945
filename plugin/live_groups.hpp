#pragma once

#include "fabric/fabric.hpp"
#include "plan/groups/group_policy.hpp"
#include "plan/groups/tree_table.hpp"
#include "plugin/opensm.hpp"

namespace ibweave {

/// Null and no_lid if the SA has no such group. Both need OpenSM's lock.
const osm_mgrp_t* find_live_group(osm_subn_t& subnet, const Mgid& mgid);
Lid live_mlid_of(osm_subn_t& subnet, const Mgid& mgid);

/// OpenSM's groups under the operator's policy, without the members that `fabric` lacks. The
/// arguments must outlive the result, which needs OpenSM's lock.
GroupTable live_groups(osm_subn_t& subnet, const Fabric& fabric, const GroupPolicy& policy);

}  // namespace ibweave
