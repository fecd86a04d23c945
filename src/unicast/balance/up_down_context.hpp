#pragma once

#include <vector>

#include "metrics/load_model.hpp"
#include "tables/unicast_routing.hpp"
#include "topology/updown/hierarchy.hpp"
#include "topology/updown/up_down_paths.hpp"

namespace ibweave {

/// A switch with hosts, as a destination.
struct Target {
    SwitchIndex at = no_index;
    std::vector<Lid> base_lids;  ///< Of its hosts in the demand, in port order.
};

/// One order of the switches, the up*/down* steps that it allows, and the demand to be routed over
/// them. Balancing and repair read it, and only choose among those steps.
struct UpDownContext {
    UpDownContext(const LoadModel& model, SwitchGraph cables, Hierarchy levels,
                  Descents descents = Descents::All);

    /// Takes over from the context of the same fabric before the `cable_ends` switches lost cables.
    UpDownContext(UpDownContext&& earlier, const LoadModel& later,
                  std::span<const SwitchIndex> cable_ends);

    /// The other switches that a route from some host to `target` can pass, nearest first. A whole
    /// tree never asks, so each list is made on demand: one thread to a target at a time.
    std::span<const SwitchIndex> upstream(const Target& target) const;

    const Fabric& fabric;
    Demand demand;
    SwitchGraph graph;
    Hierarchy hierarchy;
    UpDownPaths paths;
    std::vector<Target> targets;    ///< At first in position order.
    std::vector<SwitchIndex> peer;  ///< By link; a compact copy for the inner loops.
    std::vector<float> slowness;    ///< By link; see link_slowness.

    /// Sorted: the targets whose allowed steps differ from the earlier ones.
    std::vector<SwitchIndex> changed_targets;
    mutable std::vector<std::vector<SwitchIndex>> upstream_lists;  ///< By switch.
};

}  // namespace ibweave
