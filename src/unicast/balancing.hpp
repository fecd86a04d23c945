#pragma once

#include "tables/unicast_tables.hpp"
#include "unicast/terrain.hpp"

namespace ibweave {

/// Completes the routes that lay_main_paths left open, then evens out the loads. Returns the strain
/// of the busiest link.
double balance_routes(const Terrain& terrain, UnicastTables& tables, Loads loads);

}  // namespace ibweave
