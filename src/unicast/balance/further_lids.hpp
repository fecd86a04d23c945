#pragma once

#include "unicast/balance/draft.hpp"

namespace ibweave {

/// The busiest link of an offset may have this much more load than that of the base LIDs.
inline constexpr double margin_of_an_offset = 1.03;

/// Routes each host's LIDs after the base LID, whose routes stay as they are.
void route_further_lids(Draft& draft, const Request& request);

}  // namespace ibweave
