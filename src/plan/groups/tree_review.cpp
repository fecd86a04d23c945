// Multicast trees through faults, and home again.
//
// Idea. A branch that moves misses packets for a moment, so a tree moves as little as it can. It
// keeps every cable of its home that is there, goes round each one that is not, and takes each back
// when it returns, whatever else is still out.
//
// A member that joined during a fault has no home to return to. If its tree is deeper than it need
// be, each switch below a new cable is tried on a shorter branch.
//
// Invariant. While the switches keep their rank, a tree and the cables of its home that are there
// form a forest together.
//
// Cost. A graft for each tree. One that is too deep takes another for each of its switches below a
// new cable.

#include "plan/groups/tree_review.hpp"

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

std::size_t count_displaced(const Fabric& fabric, const UnicastRouting& routing,
                            const StoredTrees& trees, bool stay_on_detours) {
    const std::vector<SwitchIndex>& parent = routing.multicast_parent;
    const auto leaves_the_shared_tree = [&](SwitchPort output) {
        const SwitchIndex peer = fabric.link_at(output.owner, output.port).peer_switch;
        return !parent.empty() && parent[output.owner] != peer && parent[peer] != output.owner;
    };
    return std::ranges::count_if(trees, [&](const auto& known) {
        const StoredTree& stored = known.second;
        const MulticastTree cables =
            cables_of(fabric, tree_on(fabric, stay_on_detours ? stored.installed : stored.home));
        return turns_from_down_to_up(fabric, routing.rank, cables) ||
               std::ranges::any_of(cables, leaves_the_shared_tree);
    });
}

TreeReview::TreeReview(const TreePlanner& planner, const std::vector<bool>& old_links)
    : planner_(planner), below_new_cable_(find_switches_below_new_cables(planner, old_links)) {}

std::optional<MulticastTree> TreeReview::next_tree(const Group& group,
                                                   const MulticastTree& installed,
                                                   const MulticastTree& home) const {
    std::optional<MulticastTree> tree =
        graft(planner_, group, uplinks_of(planner_, home, installed), home);
    if (!tree) tree = graft(planner_, group, uplinks_of(planner_, installed, home), home);
    if (!tree) return std::nullopt;
    return shorten(group, home, std::move(*tree));
}

MulticastTree TreeReview::shorten(const Group& group, const MulticastTree& home,
                                  MulticastTree tree) const {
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
        if (other_shape.total_distance(members) < shape.total_distance(members)) {
            tree = std::move(*other);
            shape = std::move(other_shape);
        }
    }
    return tree;
}

}  // namespace ibweave
