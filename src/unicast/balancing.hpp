#pragma once

#include "tables/unicast_tables.hpp"
#include "unicast/loads.hpp"

namespace ibweave {

/// Completes the routes that lay_main_paths left open, then evens out the loads.
void balance_routes(const Terrain& terrain, UnicastTables& tables, Loads& loads,
                    const Workers& workers);

/// Moves routes off the links whose strain is above `ceiling`, and changes no other entry.
void relieve_links(const Terrain& terrain, UnicastTables& tables, Loads& loads, double ceiling);

/// Lowers the busiest links of complete tables by a few steps, at whatever cost to the rest.
void shave_peak(const Terrain& terrain, UnicastTables& tables, Loads& loads);

}  // namespace ibweave
