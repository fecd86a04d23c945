#pragma once

#include <optional>
#include <string>

#include "fabric/grid.hpp"
#include "tables/chart.hpp"
#include "tables/lanes.hpp"
#include "tables/multicast_tables.hpp"
#include "tables/routed_groups.hpp"
#include "tables/unicast_routing.hpp"

namespace ibweave {

/// Switch ports by GUID, which hold in a later fabric too.
using Jacks = std::vector<std::pair<Guid, Port>>;

Jacks jacks_of(const Fabric& fabric, const MulticastTree& tree);

/// The ports among `jacks` that `fabric` has.
MulticastTree tree_on(const Fabric& fabric, const Jacks& jacks);

struct RememberedTree {
    Jacks installed;
    Jacks home;  ///< Its cables, as they were before any fault made it take others.
    double weight = 1;
    unsigned service_level = 0;

    bool operator==(const RememberedTree&) const = default;
};

/// The places of the switches that a grid has had, absent ones included.
struct GridRecord {
    Grid grid;
    std::map<Guid, Grid::Place> places;

    bool operator==(const GridRecord&) const = default;
};

/// All that the next sweep needs to know of one, in the same process or in another.
struct Memory {
    std::string engine_asked;  ///< Tables outlive a restart only if the operator's choice does.
    std::string engine;        ///< The one that made the tables.
    Chart installed;

    /// What repairs depart from and return to: the routes of the last fresh routing, with those of
    /// the parts that are absent now. Nothing while that equals `installed`.
    std::optional<Chart> plan;
    Strain planned_strain;
    bool uses_lateral_links = false;

    std::map<Lid, RememberedTree> trees;
    unsigned lanes_asked = 1;
    LaneRecord lanes;

    /// Kept while another engine stands in, so that levels return.
    std::optional<GridRecord> grid;

    const Chart& planned() const { return plan ? *plan : installed; }
    bool operator==(const Memory&) const = default;
};

/// All that earlier routing leaves to a run that follows it.
struct Legacy {
    LidRecords records;
    std::optional<Memory> memory;
    std::vector<RoutedGroup> groups;
};

}  // namespace ibweave
