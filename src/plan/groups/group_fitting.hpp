#pragma once

#include "plan/groups/multicast_router.hpp"
#include "tables/routed_groups.hpp"

namespace ibweave {

/// What the switches' MFTs hold.
struct MftLimit {
    unsigned size = multicast_lid_count;
    bool may_merge = true;
};

/// Replaces the router's trees by those of `groups`, split as their modes ask and fitted into the
/// tables. Groups that are among `previous` keep their LIDs. Throws RoutingError if they do not
/// fit.
std::vector<RoutedGroup> fit_groups(MulticastRouter& router, std::span<const Group> groups,
                                    MftLimit limit, std::span<const RoutedGroup> previous);

}  // namespace ibweave
