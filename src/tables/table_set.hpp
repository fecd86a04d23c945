#pragma once

#include "tables/lanes.hpp"
#include "tables/lid_map.hpp"
#include "tables/path_selection.hpp"
#include "tables/routed_groups.hpp"
#include "tables/unicast_tables.hpp"

#include <optional>
#include <vector>

namespace ibweave {

/// All that is in the switches, and what the hosts know of it.
struct TableSet {
    LidMap lids;
    UnicastTables unicast;
    MulticastTables multicast;
    std::vector<RoutedGroup> groups;
    Lanes lanes;
    std::optional<PathSelection> path_selection;  ///< Without it, hosts use base LIDs.
};

}  // namespace ibweave
