#pragma once

#include "unicast/dor/turn_graph.hpp"

namespace ibweave {

/// By switch: its parent, or no_index.
using Parents = std::vector<SwitchIndex>;

/// A spanning tree of the switches. All multicast groups with several senders lie in it, and its
/// paths are the last resort of unicast routes.
class SharedTree {
public:
    /// Keeps each of the `wished` parents that a cable still leads to, and hangs the pieces that
    /// this leaves from the largest. Each `variant` does that by other cables.
    SharedTree(const Trunks& trunks, Parents wished, unsigned variant = 0);

    const Parents& parents() const { return parents_; }

    /// By switch: a place that comes after its parent's.
    std::vector<std::uint32_t> ranks() const { return inverse_permutation(order_); }

    /// Those of paths in either direction.
    std::vector<TrunkTurn> turns() const;

    /// The trunks from one switch to another.
    std::vector<Trunk> path(SwitchIndex from, SwitchIndex to) const;

    /// How many of its cables the tree with the `other` parents lacks.
    std::size_t cables_not_in(const Parents& other) const;

private:
    bool joins(Trunk trunk) const;
    void walk_from(SwitchIndex top);
    void hang(std::span<const SwitchIndex> piece, unsigned variant);

    const Trunks* trunks_;
    Parents parents_;
    std::vector<SwitchIndex> order_;    ///< Parents first.
    std::vector<std::uint32_t> depth_;  ///< no_index for a switch that is not in `order_` yet.
};

}  // namespace ibweave
