#pragma once

#include "tables/lfts.hpp"
#include "unicast/balance/loads.hpp"

namespace ibweave {

/// Completes the routes that lay_main_paths left open, then evens out the loads. Returns whether
/// the tree is regular: its leaves are equally full, and all have joined every main path.
bool balance_routes(const UpDownContext& updown, Lfts& lfts, Loads& loads, const Workers& workers);

/// Lets all routes of complete tables choose again while that pays, and then lowers the peak.
void rebalance_routes(const UpDownContext& updown, Lfts& lfts, Loads& loads,
                      const Workers& workers);

/// Moves routes off the links whose load is above `ceiling`, and changes no other entry.
void relieve_links(const UpDownContext& updown, Lfts& lfts, Loads& loads, double ceiling);

/// Lowers the busiest links towards `floor`, for as long as they come down.
void lower_peak(const UpDownContext& updown, Lfts& lfts, Loads& loads, double floor);

/// Lowers the busiest links of complete tables by a few steps, at whatever cost to the rest.
void shave_peak(const UpDownContext& updown, Lfts& lfts, Loads& loads);

}  // namespace ibweave
