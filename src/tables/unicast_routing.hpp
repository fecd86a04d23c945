#pragma once

#include <vector>

#include "fabric/grid.hpp"
#include "tables/lft_snapshot.hpp"
#include "tables/lfts.hpp"
#include "tables/path_selection.hpp"
#include "tables/vl_assignment.hpp"

namespace ibweave {

/// The host-to-host routes on the busiest link, times its slowness.
struct PeakLoad {
    double peak = 0;
    /// A peak that is good enough: the least possible, or the load of a host's own cable if more.
    double floor = 0;

    /// An engine that does not balance leaves both figures open.
    bool is_known() const { return peak > 0; }
    bool operator==(const PeakLoad&) const = default;
};

/// What a unicast engine produces.
struct UnicastRouting {
    Lfts lfts;

    /// By switch: its place in a total order, in which every switch but the first has an earlier
    /// neighbour. A step to an earlier switch is up, and no route turns from down to up. Multicast
    /// keeps to the same rule, so the two cannot close a credit loop between them.
    Ranks rank;

    PathSelection path_selection;

    /// By endpoint: the top switch to which its own packets climb, or no_index. Empty unless the
    /// engine ties paths to sources.
    std::vector<SwitchIndex> own_root;

    PeakLoad load;

    /// By link: the routes between hosts, if a repair has counted them anyway.
    std::vector<std::int32_t> routes_on_link;

    bool uses_lateral_links = false;
    Descents descents = Descents::All;

    /// The same routes and those of hosts yet to come, if the engine has left room for them.
    std::optional<LftSnapshot> home;

    VlAssignment vls;

    /// For each VL after the first, an order like `rank` that its routes keep to. Empty on a
    /// grid.
    std::vector<Ranks> further_ranks;

    /// Set for dimension order, whose routes keep to no order of the switches. `rank` is then that
    /// of one spanning tree, given by each switch's parent, which all shared multicast trees must
    /// lie in.
    std::optional<Embedding> embedding;
    std::vector<SwitchIndex> multicast_parent;
};

}  // namespace ibweave
