#pragma once

#include "support/log.hpp"
#include "tables/routing_state.hpp"

namespace ibweave {

/// A new switch that is cabled where an absent one was takes that one's place in the plan, and in
/// the homes of the multicast trees. The installed tables stay, as the new switch holds none of
/// them.
void inherit_places(RoutingState& state, const Fabric& fabric, const Log& log);

}  // namespace ibweave
