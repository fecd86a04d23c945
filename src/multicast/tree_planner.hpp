#pragma once

#include <optional>
#include <vector>

#include "multicast/link_loads.hpp"
#include "multicast/switch_tree.hpp"
#include "tables/unicast_routing.hpp"
#include "topology/recognise/grid_lines.hpp"
#include "topology/updown/up_down_paths.hpp"

namespace ibweave {

/// Builds multicast trees that keep to the turns of a unicast routing, and spreads them over the
/// roots and links. `fabric` and `unicast` must outlive it. Not thread-safe, even where const.
class TreePlanner {
public:
    TreePlanner(const Fabric& fabric, const UnicastRouting& unicast, bool ignore_speeds,
                const Workers& workers);

    const Fabric& fabric() const { return fabric_; }
    /// The cables that shared trees may use.
    const SwitchGraph& graph() const { return graph_; }
    bool may_share(SwitchIndex one, SwitchIndex other) const;
    const UnicastRouting& unicast() const { return unicast_; }
    std::span<const std::uint32_t> rank() const { return unicast_.rank; }
    const LinkLoads& loads() const { return loads_; }
    LinkLoads& loads() { return loads_; }

    /// The cheapest of the shallowest trees, given the loads.
    MulticastTree plan(const Group& group) const;

    /// The root that the unicast engine prescribes for this group's senders, if it does.
    std::optional<SwitchIndex> prescribed_root(const Group& group) const;

    /// On a grid, for senders on one switch: the tree in dimension order, if it reaches all
    /// members.
    std::optional<SwitchTree> copy_tree(const Group& group) const;

    /// The distance to the farthest of `members` from the best root.
    unsigned least_depth(std::span<const SwitchIndex> members) const;

    /// How many roots would give the group a tree of the least depth.
    std::size_t count_best_roots(const Group& group) const;

private:
    class Growth;

    /// What growing a tree needs of a link, small enough for all to stay in the cache.
    struct Ends {
        std::uint16_t owner;
        std::uint16_t peer_switch;
        LinkIndex reverse;
    };

    /// By switch: the distance to the farthest of `members`.
    std::vector<std::uint16_t> depths_as_root(std::span<const SwitchIndex> members) const;
    std::vector<SwitchIndex> least_used_roots(std::span<const std::uint16_t> depths,
                                              unsigned depth) const;

    const Fabric& fabric_;
    const UnicastRouting& unicast_;
    SwitchGraph graph_;
    UpDownPaths paths_;
    LinkLoads loads_;
    std::vector<Ends> ends_;
    std::optional<SwitchGraph> grid_cables_;
    std::optional<GridLines> lines_;

    /// By root, then switch: its step to that root, once it is known to be the only one allowed.
    mutable std::vector<std::vector<LinkIndex>> only_step_;
};

/// The group's senders, in one set for each tree that its mode asks for. There is always one set.
std::vector<std::vector<EndpointIndex>> senders_by_tree(const TreePlanner& planner,
                                                        const Group& group);

}  // namespace ibweave
