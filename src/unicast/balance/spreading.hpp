#pragma once

#include "tables/lfts.hpp"
#include "unicast/balance/loads.hpp"

namespace ibweave {

/// Routes each host's base LID by the least loaded of the allowed paths, whatever its entries were.
Loads spread_routes(const UpDownContext& updown, Lfts& lfts, const Workers& workers);

/// Lets each host choose again, `passes` times. `loads` must be those of the tables.
void spread_again(const UpDownContext& updown, Lfts& lfts, Loads& loads, unsigned passes,
                  const Workers& workers);

}  // namespace ibweave
