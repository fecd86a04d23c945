#pragma once

#include "tables/lfts.hpp"
#include "unicast/balance/up_down_context.hpp"

namespace ibweave {

/// The base LIDs of some hosts of one switch, whose further LIDs take each other's routes.
using RoutePool = std::vector<Lid>;

/// Puts each host that has 2^LMC LIDs in one pool, by the routes to its base LID. A pool has at
/// least that many hosts, unless its switch has fewer. The result is by target.
std::vector<std::vector<RoutePool>> form_pools(const UpDownContext& updown, const LidMap& lids,
                                               const Lfts& lfts, const Workers& workers);

}  // namespace ibweave
