#pragma once

#include <optional>

#include "tables/routing_state.hpp"
#include "unicast/balance/up_down_context.hpp"
#include "unicast/request.hpp"

namespace ibweave {

/// Routes on several VLs, of which the first keeps to the context's order. Nothing unless that
/// makes paths between hosts shorter than one VL does.
std::optional<UnicastRouting> route_in_layers(const UpDownContext& updown, const Request& request);

/// `state` must be of such routes.
UnicastRouting repair_layers(const Request& request, const UnicastState& state,
                             const LftSnapshot& start);

}  // namespace ibweave
