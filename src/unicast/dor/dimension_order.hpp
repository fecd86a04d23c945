#pragma once

#include <string>

#include "tables/unicast_routing.hpp"
#include "unicast/request.hpp"

namespace ibweave {

/// Whether it has a ring of more than three switches. All else in this file is for such a grid.
bool needs_datelines(const Grid& grid);

/// Why dimension order cannot route this grid on so many VLs. Empty if nothing is known against
/// it.
std::string obstacle_to_dimension_order(const Fabric& fabric, const Embedding& embedding,
                                        unsigned vls);

/// Early turns round a missing switch take VLs of their own.
unsigned vls_with_missing_switches(const Grid& grid);

/// Throws RoutingError if there is such an obstacle, or faults leave some route no way.
UnicastRouting route_dimension_order(const Request& request, const Embedding& embedding);

}  // namespace ibweave
