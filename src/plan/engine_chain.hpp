// The engines are tried in turn, and the first result that the verifier passes is taken. Each of
// these functions throws RoutingError if there is none.

#pragma once

#include "plan/head_start.hpp"

namespace ibweave {

/// There are sound LFTs, but no proven stages lead to them.
struct NoSafeWay : RoutingError {
    using RoutingError::RoutingError;
};

Candidate route_afresh(const Prover& prover);

/// The result has its stages. An engine that cannot repair the installed LFTs routes afresh. Unless
/// a cable is lost, LFTs that need no entry blanked go before all others.
Candidate repair(const Prover& prover, HeadStart head_start = {});

/// Fresh LFTs, unless repaired ones are better.
Candidate rebalance(const Prover& prover);

/// That candidate with its stages. If none can be proven, those of the next engine for which they
/// can. The last resort is NoSafeWay.
Candidate with_stages(const Prover& prover, Candidate candidate);

}  // namespace ibweave
