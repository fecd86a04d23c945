#pragma once

#include "tables/unicast_tables.hpp"
#include "unicast/loads.hpp"

namespace ibweave {

/// Routes each host's LIDs after the base LID, which must be routed already and stays as it is.
void route_further_lids(const Terrain& terrain, const LidMap& lids, UnicastTables& tables,
                        const Workers& workers);

}  // namespace ibweave
