#pragma once

#include "fabric/fabric.hpp"
#include "tables/unicast_routing.hpp"

namespace ibweave {

/// Simple up-then-down routes for any connected fabric: sound, and only roughly balanced.
UnicastRouting route_plain(const Fabric& fabric, const LidMap& lids);

}  // namespace ibweave
