#pragma once

#include "unicast/balance/route_pools.hpp"

namespace ibweave {

/// For each pool of n hosts, routes their LIDs at the offsets n, 2n and so on. `pools` is by
/// target.
void diverge_in_small_pools(const UpDownContext& updown, const LidMap& lids,
                            std::span<const std::vector<RoutePool>> pools, Lfts& lfts,
                            const Workers& workers);

}  // namespace ibweave
