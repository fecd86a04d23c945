#pragma once

#include "tables/lfts.hpp"
#include "unicast/balance/loads.hpp"

namespace ibweave {

/// Which of its steps a switch prices exactly.
enum class Pricing : std::uint8_t { AllSteps, LikeliestStep };

/// Moves routes so that the flows of a random permutation get more bandwidth, and returns the new
/// loads. A few links may end a little above `ceiling`. Each of four stages makes `passes` passes.
Loads lower_contention(const UpDownContext& updown, Lfts& lfts, double ceiling, std::size_t passes,
                       Pricing pricing);

}  // namespace ibweave
