#pragma once

#include <span>
#include <vector>

#include "multicast/tree_planner.hpp"

namespace ibweave {

/// The ports of `tree` that lead to switches.
MulticastTree cables_of(const Fabric& fabric, MulticastTree tree);

/// By switch: its link to an earlier neighbour in rank, or no_index. With one each at most, the
/// links form a forest in which no path turns from down to up.
using Uplinks = std::vector<LinkIndex>;

/// The cables of `preferred`, and those of `other` for the switches that are left without one.
Uplinks uplinks_of(const TreePlanner& planner, const MulticastTree& preferred,
                   const MulticastTree& other = {});

/// Whether all ports of `tree` lead to switches, by cables that one tree may use together.
bool is_allowed(const TreePlanner& planner, const MulticastTree& tree);

/// Whether some switch has two earlier neighbours in `tree`.
bool turns_from_down_to_up(const Fabric& fabric, std::span<const std::uint32_t> rank,
                           const MulticastTree& tree);

/// A tree that hangs from its apex, as each switch's link to its earlier neighbour.
class HangingTree {
public:
    explicit HangingTree(const TreePlanner& planner);

    bool empty() const { return switches_.empty(); }
    bool holds(SwitchIndex at) const { return holds_[at]; }
    SwitchIndex apex() const { return switches_.front(); }

    /// Makes an empty tree one of a single switch.
    void start_at(SwitchIndex at);

    /// The result must be one tree in which only the apex has no earlier neighbour, and none has
    /// two.
    void add_cables(std::span<const LinkIndex> cables);

    SwitchTree links() const;

    /// The cables that have some of `members` on both sides.
    SwitchTree cables_between(std::span<const SwitchIndex> members) const;

    /// The lengths of the paths between all pairs of `members`, added up.
    std::uint64_t total_distance(std::span<const SwitchIndex> members) const;

    /// By switch of the tree: the distance to its farthest one. Others get the largest number.
    std::vector<unsigned> reaches() const;

private:
    SwitchIndex child(LinkIndex up) const { return fabric_->links()[up].owner; }
    SwitchIndex parent(LinkIndex up) const { return fabric_->links()[up].peer_switch; }
    std::vector<unsigned> count_below(std::span<const SwitchIndex> members) const;

    const Fabric* fabric_;
    std::span<const std::uint32_t> rank_;
    std::vector<SwitchIndex> switches_;  ///< In rank order.
    Uplinks up_;
    std::vector<bool> holds_;
};

}  // namespace ibweave
