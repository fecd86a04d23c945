#pragma once

#include "tables/unicast_tables.hpp"
#include "unicast/loads.hpp"

namespace ibweave {

/// Routes each host's base LID by the least loaded of the allowed paths, whatever its entries were.
Loads spread_routes(const Terrain& terrain, UnicastTables& tables);

}  // namespace ibweave
