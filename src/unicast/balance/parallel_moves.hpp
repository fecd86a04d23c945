#pragma once

#include "unicast/balance/route_mover.hpp"

#include <functional>

namespace ibweave {

/// Calls `move(mover, target)` for every target, several at a time, and keeps `loads` in step. The
/// movers have `ceiling`. The result does not depend on the workers.
void move_side_by_side(const UpDownContext& updown, Lfts& lfts, Loads& loads, double ceiling,
                       const Workers& workers,
                       const std::function<void(RouteMover&, const Target&)>& move);

}  // namespace ibweave
