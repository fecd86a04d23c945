#pragma once

#include "support/parallel.hpp"
#include "tables/lid_map.hpp"
#include "tables/unicast_routing.hpp"

namespace ibweave {

/// Routes any connected fabric, on up to `lanes` lanes.
UnicastRouting route_general(const Fabric& fabric, const LidMap& lids, unsigned lanes,
                             bool ignore_speeds, const Workers& workers);

}  // namespace ibweave
