#pragma once

#include <functional>

#include "subnet/groups/multicast_router.hpp"
#include "support/log.hpp"
#include "tables/unicast_routing.hpp"
#include "unicast/request.hpp"

namespace ibweave {

/// Warns if the LFTs of `route_afresh` would be clearly better than `routing`, and returns whether
/// it did. LFTs near the bound are spared that routing, unless they `are_inherited` from another
/// process, which may have been an earlier release.
bool advise_rebalance(const Request& request, const UnicastRouting& routing, bool are_inherited,
                      const std::function<Lfts()>& route_afresh, const Log& log);

/// Warns if `peak` is far above the lower bound.
void warn_if_far_above_bound(const Request& request, double peak, const Log& log);

/// Warns if a rebalance would be clearly better than the trees that a change of the cabling has
/// left.
void advise_on_trees(const MulticastRouter& router, bool ignore_speeds, const Log& log);

}  // namespace ibweave
