#pragma once

#include <vector>

#include "tables/chart.hpp"
#include "tables/path_selection.hpp"
#include "tables/unicast_tables.hpp"

namespace ibweave {

/// The host-to-host routes on the busiest link, times its slowness.
struct Strain {
    double peak = 0;
    /// A peak that is good enough: the least possible, or the load of a host's own cable if more.
    double floor = 0;

    bool operator==(const Strain&) const = default;
};

/// What a unicast engine produces.
struct UnicastRouting {
    UnicastTables tables;

    /// By switch: its place in a total order, in which every switch but the first has an earlier
    /// neighbour. A step to an earlier switch is up, and no route turns from down to up. Multicast
    /// keeps to the same rule, so the two cannot close a credit loop between them.
    std::vector<std::uint32_t> rank;

    PathSelection path_selection;

    /// By endpoint: the top switch to which its own packets climb, or no_index. Empty unless the
    /// engine ties paths to sources.
    std::vector<SwitchIndex> own_root;

    Strain strain;  ///< Zero if the engine does not balance.
    bool uses_lateral_links = false;

    /// The same routes and those of hosts yet to come, if the engine has left room for them.
    std::optional<Chart> plan;
};

}  // namespace ibweave
