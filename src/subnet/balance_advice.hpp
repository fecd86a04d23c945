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
/// left. It reads none of the trees in `router`, so joins may go on meanwhile.
void advise_on_trees(const MulticastRouter& router, std::span<const Group> groups, const Mfts& mfts,
                     bool ignore_speeds, const Log& log);

/// For routes in dimension order on too few VLs to keep their SLs if a switch is lost.
void warn_if_sls_are_at_risk(const UnicastRouting& routing, const Log& log);

}  // namespace ibweave
