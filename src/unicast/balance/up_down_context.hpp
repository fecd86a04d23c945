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
    std::vector<Lid> base_lids;  ///< Of its hosts, in port order.
};

/// One order of the switches, the up*/down* steps that it allows, and the hosts to be routed over
/// them. Balancing and repair read it, and only choose among those steps.
struct UpDownContext {
    UpDownContext(const LoadModel& model, SwitchGraph cables, Hierarchy levels,
                  Descents descents = Descents::All);

    /// From the context of the same fabric before it `lost` some links, which are sorted. It shares
    /// the allowed steps that stand, and lists no hops, which a repair does not need.
    UpDownContext(const UpDownContext& earlier, const LoadModel& later,
                  std::span<const LinkIndex> lost);

    /// Whether it allows the same steps to all hosts as a context with the same graph and ranks.
    bool has_the_steps_of(const UpDownContext& other) const {
        return std::ranges::all_of(targets, [&](const Target& target) {
            return paths.has_the_steps_of(other.paths, target.at);
        });
    }

    /// In the order of `graph`.
    std::span<const Hop> hops_from(SwitchIndex at) const {
        return {hops.data() + first_hop[at], hops.data() + first_hop[at + 1]};
    }

    /// By port.
    std::span<const SwitchIndex> peers_of(SwitchIndex at) const {
        return {&peer[fabric.link_index(at, management_port)], fabric.links_of(at).size()};
    }

    const Fabric& fabric;
    SwitchGraph graph;
    Hierarchy hierarchy;
    UpDownPaths paths;
    std::vector<Target> targets;    ///< At first in position order.
    std::vector<SwitchIndex> peer;  ///< By link; no_index unless it is in `graph`.
    std::vector<float> slowness;    ///< By link; see link_slowness.
    std::vector<Hop> hops;
    std::vector<std::uint32_t> first_hop;  ///< By switch.

    /// Sorted: the targets whose allowed steps differ from the earlier ones.
    std::vector<SwitchIndex> changed_targets;
    mutable std::vector<std::vector<SwitchIndex>>
        upstream_lists;  ///< By switch; see UpstreamOrder.
};

/// The other switches that a route from some host to a target can pass, nearest first.
///
/// A whole tree never asks, so each list is made on demand: one thread to a target at a time. The
/// context keeps them all, unless that would take gigabytes.
class UpstreamOrder {
public:
    explicit UpstreamOrder(const UpDownContext& updown) : updown_(updown) {}

    /// Valid until it is asked for another target.
    std::span<const SwitchIndex> of(const Target& target);

private:
    const UpDownContext& updown_;
    SwitchIndex last_target_ = no_index;
    std::vector<SwitchIndex> last_list_;
};

}  // namespace ibweave
