#pragma once

#include <optional>
#include <set>
#include <string>

#include "demand/job_list.hpp"
#include "fabric/grid.hpp"
#include "tables/lft_snapshot.hpp"
#include "tables/mfts.hpp"
#include "tables/routed_groups.hpp"
#include "tables/unicast_routing.hpp"
#include "tables/vl_assignment.hpp"

namespace ibweave {

/// Switch ports by GUID, which hold in a later fabric too.
using GuidPorts = std::vector<std::pair<Guid, Port>>;

GuidPorts guid_ports_of(const Fabric& fabric, const MulticastTree& tree);

/// The ports among `ports` that `fabric` has.
MulticastTree tree_on(const Fabric& fabric, const GuidPorts& ports);

struct StoredTree {
    GuidPorts installed;
    GuidPorts home;  ///< Its cables, as they were before any fault made it take others.
    double weight = 1;
    unsigned sl = 0;

    bool operator==(const StoredTree&) const = default;
};

using StoredTrees = std::map<Lid, StoredTree>;

/// What the switches hold, with the excluded parts and the routes for jobs.
struct WholeTables {
    LftSnapshot lfts;
    VlSnapshot vls;

    bool operator==(const WholeTables&) const = default;
};

/// All that the next sweep needs to know of the LFTs. Only `whole` knows of parts that are out of
/// service, and of routes that were moved for jobs.
struct UnicastState {
    std::string engine_asked;  ///< Tables outlive a restart only if the operator's choice does.
    std::string engine;        ///< The one that made the tables.
    LftSnapshot installed;

    /// What repairs depart from and return to: the routes of the last fresh routing, with those of
    /// the parts that are absent now. Nothing while that equals `installed`.
    std::optional<LftSnapshot> home;
    PeakLoad home_load;
    bool uses_lateral_links = false;

    unsigned vls_asked = 1;
    VlSnapshot vls;

    /// Kept while another engine stands in, so that the SLs return.
    std::optional<GridRecord> grid;

    std::optional<HostOrder> host_order;

    std::optional<WholeTables> whole;  ///< Nothing while that is `installed`.
    std::set<JobId> jobs;              ///< Those that have been given their routes.

    const LftSnapshot& in_switches() const { return whole ? whole->lfts : installed; }
    const VlSnapshot& vls_in_switches() const { return whole ? whole->vls : vls; }
    const LftSnapshot& home_routes() const { return home ? *home : installed; }
    bool operator==(const UnicastState&) const = default;
};

/// What one process leaves to the next.
struct RoutingState : UnicastState {
    StoredTrees trees;

    bool operator==(const RoutingState&) const = default;
};

/// All that earlier routing leaves to a run that follows it.
struct PreviousRun {
    LidRecords records;
    std::optional<RoutingState> state;
    std::vector<RoutedGroup> groups;
};

}  // namespace ibweave
