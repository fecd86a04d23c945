#pragma once

#include "unicast/dor/trunk_loads.hpp"
#include "unicast/dor/turn_graph.hpp"

namespace ibweave {

/// What a busiest trunk with this load costs, if so many routes between switches had to change
/// their next step for it. Lower is better.
double cost_of(double peak, std::size_t changes, SwitchIndex switches);

/// Moves routes off the busiest trunks, as far as that lowers cost_of. All routes must arrive.
void spread_detours(LoadedRoutes& found, TurnGraph& turns);

}  // namespace ibweave
