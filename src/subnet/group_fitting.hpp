#pragma once

#include "subnet/forest.hpp"
#include "tables/routed_groups.hpp"

namespace ibweave {

/// What the switches' multicast tables hold.
struct TableLimit {
    unsigned size = multicast_lid_count;
    bool may_merge = true;
};

/// Replaces the forest's trees by those of `groups`, split as their modes ask and fitted into the
/// tables. Groups that are among `previous` keep their LIDs. Throws RoutingError if they do not
/// fit.
std::vector<RoutedGroup> plant_groups(Forest& forest, std::span<const Group> groups,
                                      TableLimit limit, std::span<const RoutedGroup> previous);

}  // namespace ibweave
