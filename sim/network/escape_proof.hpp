#pragma once

#include <functional>

#include "network/grid_routing.hpp"

namespace ibweave {

/// The moves from one switch towards another.
using MoveRule = std::function<std::vector<GridRouting::Move>(SwitchIndex at, SwitchIndex target)>;

/// Duato's condition: every packet always has a move on an escape VL, which is any but the adaptive
/// one, and the extended dependencies among those have no cycle.
bool has_sound_escape(const Fabric& fabric, const MoveRule& moves);

}  // namespace ibweave
