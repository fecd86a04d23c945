#pragma once

#include "tables/lfts.hpp"
#include "tables/lid_map.hpp"
#include "tables/path_selection.hpp"
#include "tables/routed_groups.hpp"
#include "tables/vl_assignment.hpp"

#include <optional>
#include <vector>

namespace ibweave {

/// All that is in the switches, and what the hosts know of it.
struct TableSet {
    LidMap lids;
    Lfts unicast;
    Mfts multicast;
    std::vector<RoutedGroup> groups;
    VlAssignment vls;
    std::optional<PathSelection> path_selection;  ///< Without it, hosts use base LIDs.
};

}  // namespace ibweave
