#pragma once

#include "tables/lfts.hpp"
#include "unicast/balance/loads.hpp"

namespace ibweave {

/// Routes each host's LIDs after the base LID, which must be routed already and stays as it is.
void route_further_lids(const UpDownContext& updown, const LidMap& lids, Lfts& lfts,
                        const Workers& workers);

}  // namespace ibweave
