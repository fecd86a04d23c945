#pragma once

#include "tables/lfts.hpp"
#include "unicast/balance/loads.hpp"

namespace ibweave {

/// Completes the routes that lay_main_paths left open. Returns whether there were any.
bool route_open_entries(const UpDownContext& updown, Lfts& lfts, Loads& loads,
                        const Workers& workers);

/// Evens out the loads of complete tables that follow main paths. No tables can get their busiest
/// link below `bound`.
void balance_routes(const UpDownContext& updown, Lfts& lfts, Loads& loads, double bound,
                    const Workers& workers);

/// Lets all routes of complete tables choose again while that pays, and then lowers the peak.
void rebalance_routes(const UpDownContext& updown, Lfts& lfts, Loads& loads,
                      const Workers& workers);

/// Lowers the busiest links towards `floor`, for as long as they come down.
void lower_peak(const UpDownContext& updown, Lfts& lfts, Loads& loads, double floor);

/// Lowers the busiest links of complete tables by a few steps, at whatever cost to the rest.
void shave_peak(const UpDownContext& updown, Lfts& lfts, Loads& loads);

}  // namespace ibweave
