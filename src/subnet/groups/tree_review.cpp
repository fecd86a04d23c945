// Multicast trees through faults, and home again.
//
// Idea. Where a tree's old and new cables together form a ring, a packet can circle while some
// switches have the old mask and some the new. But a cable that has just come up carries no data
// until all masks are written, so it breaks any ring that it lies on. The sweep in which a cable
// returns is thus the one chance to move a tree in which all members send, and only by a ring
// through that cable. A tree that had moved to another root could never come back. So a tree keeps
// every cable of its home that is there, goes round each one that is not, and takes each back in
// the sweep in which it returns, whatever else is still out.
//
// A member that joined during a fault has no home to return to. If its tree is deeper than it need
// be, each switch below a new cable is tried on a shorter branch.
//
// Invariant. While the switches keep their rank, a tree and the cables of its home that are there
// form a forest together. Every move that no fault forces is checked for loops all the same.
//
// Cost. Up to two grafts and two searches for a credit loop for each tree that is away from home. A
// tree that is too deep takes a graft for each of its switches below a new cable.

#include "subnet/groups/tree_review.hpp"

#include <algorithm>

#include "multicast/grafting.hpp"
#include "support/sequences.hpp"

namespace ibweave {

namespace {

std::vector<bool> find_switches_below_new_cables(const TreePlanner& planner,
                                                 const std::vector<bool>& old_links) {
    const std::span<const std::uint32_t> rank = planner.rank();

    std::vector<bool> below(rank.size());
    for (const SwitchIndex at : inverse_permutation(rank)) {
        below[at] = std::ranges::any_of(planner.fabric().links_of(at), [&](const Link& link) {
            return link.leads_to_switch() && rank[link.peer_switch] < rank[at] &&
                   (below[link.peer_switch] ||
                    !old_links[planner.fabric().link_index(at, link.port)]);
        });
    }
    return below;
}

HangingTree hang_from_apex(const TreePlanner& planner, const MulticastTree& tree) {
    Uplinks cables = uplinks_of(planner, tree);
    std::erase(cables, no_index);
    HangingTree hanging(planner);
    hanging.add_cables(cables);
    return hanging;
}

}  // namespace

TreeReview::TreeReview(const TreePlanner& planner, TransitionGraph transition)
    : planner_(planner),

      transition_(std::move(transition)),
      below_new_cable_(find_switches_below_new_cables(planner, transition_.active_links())) {}

std::optional<MulticastTree> TreeReview::next_tree(const Group& group,
                                                   const MulticastTree& installed,
                                                   const MulticastTree& home) const {
    const Uplinks staying = uplinks_of(planner_, installed, home);
    const Uplinks returning = uplinks_of(planner_, home, installed);
    std::optional<MulticastTree> tree = graft(planner_, group, staying, home);
    if (auto nearer =
            returning != staying ? graft(planner_, group, returning, home) : std::nullopt) {
        // If even the least change can loop, a fault forces it, and staying away would gain
        // nothing.
        if (!tree || is_safe(group, installed, *nearer) || !is_safe(group, installed, *tree))
            tree = std::move(nearer);
    }
    if (!tree) return std::nullopt;
    return shorten(group, installed, home, std::move(*tree));
}

void TreeReview::note_change(const Group& group, const MulticastTree& before,
                             const MulticastTree& after) {
    transition_.add_tree(before, after, group.sl);
}

/// A sweep that can loop already gives no verdict on one more move, which is then judged alone.
bool TreeReview::is_safe(const Group& group, const MulticastTree& before,
                         const MulticastTree& after) const {
    if (before == after) return true;
    TransitionGraph alone(planner_.fabric(), transition_.active_links());
    alone.add_tree(before, after);
    if (alone.safety() != TransitionSafety::Safe) return false;
    TransitionGraph with_all = transition_;
    with_all.add_tree(before, after, group.sl);
    return with_all.safety() != TransitionSafety::Unsafe ||
           transition_.safety() == TransitionSafety::Unsafe;
}

MulticastTree TreeReview::shorten(const Group& group, const MulticastTree& installed,
                                  const MulticastTree& home, MulticastTree tree) const {
    // A tree and its spare may be deep on purpose, to keep apart.
    if (group.partner != no_lid || std::ranges::count(below_new_cable_, true) == 0) return tree;
    const std::vector<SwitchIndex> members = member_switches(planner_.fabric(), group);
    HangingTree shape = hang_from_apex(planner_, tree);
    if (shape.empty() || std::ranges::min(shape.reaches()) <= planner_.least_depth(members))
        return tree;

    const Uplinks at_home = uplinks_of(planner_, home);
    for (SwitchIndex at = 0; at < at_home.size(); ++at) {
        if (!shape.holds(at) || !below_new_cable_[at] || at_home[at] != no_index) continue;
        Uplinks kept = uplinks_of(planner_, tree, home);
        kept[at] = no_index;
        std::optional<MulticastTree> other = graft(planner_, group, kept, home);
        if (!other || *other == tree) continue;
        HangingTree other_shape = hang_from_apex(planner_, *other);
        if (other_shape.total_distance(members) < shape.total_distance(members) &&
            is_safe(group, installed, *other)) {
            tree = std::move(*other);
            shape = std::move(other_shape);
        }
    }
    return tree;
}

}  // namespace ibweave
