#pragma once

#include "unicast/balance/up_down_context.hpp"

namespace ibweave {

/// An order, near `start` if possible, under which the busiest link promises to be lighter, with
/// Descents::Needed. It is `start` if the fabric is too large to try others, or none is better.
Ranks improve_order(const LoadModel& model, const SwitchGraph& graph, Ranks start);

}  // namespace ibweave
