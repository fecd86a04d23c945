#pragma once

#include "tables/unicast_routing.hpp"
#include "topology/recognise/mport_tree.hpp"
#include "topology/updown/up_down_paths.hpp"
#include "unicast/request.hpp"

namespace ibweave {

/// Installed entries, which stay where they are allowed steps.
struct KeptEntries {
    const SnapshotView* installed = nullptr;  ///< Null keeps none.
    bool of_hosts_too = false;                ///< Or else only those of the switches' LIDs.
};

/// The published routes where `paths` allows them, and detours elsewhere. With no `paths`, all
/// published routes: the tree must then have all its cables, and `rank` must permit its paths.
UnicastRouting route_by_scheme(const Request& request, const MportTree& tree, const Ranks& rank,
                               const UpDownPaths* paths, KeptEntries kept = {});

/// The published paths between leaves that `paths` allows, or with none, that have all their
/// cables. Each pair of leaves counts once for each root.
std::uint64_t count_published_paths(const Request& request, const MportTree& tree,
                                    const UpDownPaths* paths);

}  // namespace ibweave
