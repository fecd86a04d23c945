#pragma once

#include "unicast/balance/draft.hpp"

namespace ibweave {

/// `weighed`, or a draft by levels that ignores the links' rates if flows fare better under that.
Draft unless_better_without_rates(Draft weighed, const Request& request);

}  // namespace ibweave
