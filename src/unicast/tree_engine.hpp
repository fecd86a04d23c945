#pragma once

#include "fabric/fabric.hpp"
#include "support/parallel.hpp"
#include "tables/unicast_routing.hpp"

namespace ibweave {

/// Balanced one-lane routes for any connected fabric. They are best on fat-trees, whole or worn.
UnicastRouting route_tree(const Fabric& fabric, const LidMap& lids, bool ignore_speeds,
                          const Workers& workers);

}  // namespace ibweave
