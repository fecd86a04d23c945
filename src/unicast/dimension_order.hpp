#pragma once

#include <string>

#include "support/parallel.hpp"
#include "tables/lid_map.hpp"
#include "tables/unicast_routing.hpp"

namespace ibweave {

/// Why dimension order cannot route this grid on so many lanes. Empty if nothing is known against
/// it.
std::string obstacle_to_dimension_order(const Fabric& fabric, const Embedding& embedding,
                                        unsigned lanes);

/// Throws RoutingError if there is such an obstacle, or faults leave some route no way.
UnicastRouting route_dimension_order(const Fabric& fabric, const LidMap& lids,
                                     const Embedding& embedding, unsigned lanes,
                                     const Workers& workers);

}  // namespace ibweave
