#pragma once

#include <span>

#include "fabric/fabric.hpp"
#include "tables/path_selection.hpp"

namespace ibweave {

/// A switch's hosts by name, as schedulers number the ranks of a job, or by port if any has no
/// name.
std::vector<EndpointIndex> hosts_in_order(const Fabric& fabric, SwitchIndex at);

/// Path selection by separation, with the hosts taken switch by switch in the order given.
PathSelection select_by_separation(const Fabric& fabric, std::span<const SwitchIndex> switches);

}  // namespace ibweave
