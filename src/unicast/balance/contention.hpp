#pragma once

#include "tables/lfts.hpp"
#include "unicast/balance/loads.hpp"

namespace ibweave {

/// Moves routes so that the flows of a random permutation get more bandwidth, and returns the new
/// loads. A few links may end a little above `ceiling`. Each of four stages makes `passes` passes.
Loads lower_contention(const UpDownContext& updown, Lfts& lfts, double ceiling, std::size_t passes);

}  // namespace ibweave
