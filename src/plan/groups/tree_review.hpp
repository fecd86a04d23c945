#pragma once

#include <optional>

#include "multicast/hanging_tree.hpp"
#include "tables/routing_state.hpp"

namespace ibweave {

/// The trees that `routing` would drive from their cables: from those that they have if they
/// `stay_on_detours`, and else from their homes.
std::size_t count_displaced(const Fabric& fabric, const UnicastRouting& routing,
                            const StoredTrees& trees, bool stay_on_detours);

/// Decides where each multicast tree goes in a sweep that has found other cabling.
class TreeReview {
public:
    /// `old_links` says which cables the sweep before had too. `planner` must outlive the review.
    TreeReview(const TreePlanner& planner, const std::vector<bool>& old_links);

    /// The successor of `installed`, as near to the cables of `home` as it can get. Nothing
    /// if neither has a cable that is still of use.
    std::optional<MulticastTree> next_tree(const Group& group, const MulticastTree& installed,
                                           const MulticastTree& home) const;

private:
    MulticastTree shorten(const Group& group, const MulticastTree& home, MulticastTree tree) const;

    const TreePlanner& planner_;
    std::vector<bool> below_new_cable_;  ///< By switch: whether climbing from it can take one.
};

}  // namespace ibweave
