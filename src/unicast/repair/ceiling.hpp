#pragma once

#include "unicast/repair/repair_context.hpp"

namespace ibweave {

/// The load above which a repair takes routes off a link. `load` is that of the mended entries.
double repair_ceiling(const RepairContext& context, PeakLoad load);

}  // namespace ibweave
