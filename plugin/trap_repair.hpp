#pragma once

#include "plugin/live_subnet.hpp"

namespace ibweave {

/// Plans for the epoch's fabric without the `dead` links, and makes that the epoch. The SA then
/// answers from it. The records must have no unconfirmed LFT block of a switch that is left. Throws
/// Error, with the epoch as it was, if that takes a sweep. It needs OpenSM's lock.
Rollout& commit_repair(LiveSubnet& live, const std::set<LinkIndex>& dead);

}  // namespace ibweave
