#pragma once

#include "unicast/repairs.hpp"
#include "unicast/situation.hpp"

namespace ibweave {

/// If the cables between switches are as remembered, they change no entry of a port that has
/// stayed. The first three arguments must outlive the result.
Repairs up_down_repairs(const Fabric& fabric, const LidMap& lids, const Memory& memory,
                        bool ignore_speeds, const Workers& workers, Order order = Order::Tree);

}  // namespace ibweave
