#pragma once

#include <optional>

#include "multicast/hanging_tree.hpp"
#include "verify/transition_graph.hpp"

namespace ibweave {

/// Decides where each multicast tree goes in a sweep that has found other cabling.
class TreeReview {
public:
    /// `transition` has the LFTs and the old trees. `planner` must outlive the review.
    TreeReview(const TreePlanner& planner, TransitionGraph transition);

    /// The successor of `installed`, as near to the cables of `home` as it can safely get. Nothing
    /// if neither has a cable that is still of use.
    std::optional<MulticastTree> next_tree(const Group& group, const MulticastTree& installed,
                                           const MulticastTree& home) const;

    /// Later moves have to be safe together with this one.
    void note_change(const Group& group, const MulticastTree& before, const MulticastTree& after);

private:
    bool is_safe(const Group& group, const MulticastTree& before, const MulticastTree& after) const;
    MulticastTree shorten(const Group& group, const MulticastTree& installed,
                          const MulticastTree& home, MulticastTree tree) const;

    const TreePlanner& planner_;

    TransitionGraph transition_;
    std::vector<bool> below_new_cable_;  ///< By switch: whether climbing from it can take one.
};

}  // namespace ibweave
