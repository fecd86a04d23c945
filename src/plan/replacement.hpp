#pragma once

#include "support/log.hpp"
#include "tables/routing_state.hpp"

namespace ibweave {

/// A new switch that is cabled where an absent one was takes that one's place in the home routes,
/// in the order of the hosts, and in the homes of the `trees`. The installed tables stay, as the
/// new switch holds none of them. Nothing if no switch is replaced.
std::optional<UnicastState> inherit_places(const UnicastState& state, StoredTrees& trees,
                                           const Fabric& fabric, const Log& log);

}  // namespace ibweave
