#pragma once

#include "fabric/fabric.hpp"
#include "support/parallel.hpp"
#include "tables/unicast_routing.hpp"

namespace ibweave {

/// The published multiple-LID scheme. Throws RoutingError unless the fabric is an m-port n-tree.
UnicastRouting route_mlid(const Fabric& fabric, const LidMap& lids, const Workers& workers);

}  // namespace ibweave
