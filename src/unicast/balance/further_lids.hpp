#pragma once

#include "unicast/balance/loads.hpp"

namespace ibweave {

// The busiest link of an offset, as a multiple of the load on that of the base LIDs.
inline constexpr double ceiling_of_an_offset = 1.03;  ///< Routes leave the links above this.
inline constexpr double limit_of_an_offset = 1.05;    ///< Above this, diversity has to give way.

/// Routes each host's LIDs after the base LID. The base LIDs' routes, which have the `loads`, stay
/// as they are. All entries must be allowed steps.
void route_further_lids(const UpDownContext& updown, const LoadModel& model, const Loads& loads,
                        Lfts& lfts);

}  // namespace ibweave
