#pragma once

#include "plan/prover.hpp"

namespace ibweave {

/// Prover::disturbance, after the candidate has been given stages through waypoints if its own
/// blank entries and those do not. They rewrite far more, so they are for LFTs that are worth it.
/// `via` may be a repair in dimension order, through which that way then leads first.
std::uint64_t disturbance_with_waypoints(const Prover& prover, Candidate& candidate,
                                         const Candidate* via = nullptr);

}  // namespace ibweave
