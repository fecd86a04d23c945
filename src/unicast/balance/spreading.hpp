#pragma once

#include "tables/lfts.hpp"
#include "unicast/balance/loads.hpp"

namespace ibweave {

/// Routes each host's base LID by the least loaded of the allowed paths, whatever its entries were.
Loads spread_routes(const UpDownContext& updown, Lfts& lfts, const Workers& workers);

}  // namespace ibweave
