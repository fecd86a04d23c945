#pragma once

#include <vector>

#include "tables/unicast_routing.hpp"
#include "topology/hierarchy.hpp"
#include "topology/up_down_paths.hpp"

namespace ibweave {

/// A switch with hosts, as a destination.
struct Target {
    SwitchIndex at = no_index;
    std::vector<Lid> base_lids;  ///< Of its hosts, in port order.
};

/// What the tree engine's phases know and never change.
struct Terrain {
    Terrain(const Fabric& routed, const LidMap& lids, SwitchGraph cables, Hierarchy levels,
            bool ignore_speeds, const Workers& workers, Descents descents = Descents::All);

    /// Takes over from the terrain of the same fabric before the `bereft` switches lost cables.
    Terrain(Terrain&& earlier, const Fabric& later, std::span<const SwitchIndex> bereft,
            bool ignore_speeds, const Workers& workers);

    /// The other switches that a route from some host to `target` can pass, nearest first. A whole
    /// tree never asks, so each list is made on demand: one thread to a target at a time.
    std::span<const SwitchIndex> upstream(const Target& target) const;

    const Fabric& fabric;
    SwitchGraph graph;
    Hierarchy hierarchy;
    UpDownPaths paths;
    std::vector<Target> targets;    ///< At first in position order.
    std::vector<SwitchIndex> peer;  ///< By link; a compact copy for the inner loops.
    std::vector<float> slowness;    ///< By link; see link_slowness.
    std::vector<SwitchIndex>
        upset;  ///< Sorted: the targets whose approach differs from the earlier one.
    mutable std::vector<std::vector<SwitchIndex>> upstream_lists;  ///< By switch.
};

}  // namespace ibweave
