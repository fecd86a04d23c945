#pragma once

#include "subnet/groups/multicast_router.hpp"

namespace ibweave {

/// Warns if a rebalance would be clearly better than the trees that a change of the cabling has
/// left.
void advise_on_trees(const MulticastRouter& router, bool ignore_speeds, const Log& log);

}  // namespace ibweave
