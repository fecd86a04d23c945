// Joins and leaves.
//
// Idea. The old tree stays, less the branches that no member needs. Each new member switch gets the
// branch that brings its farthest member nearest, and of those the cheapest. The branch is found by
// breadth-first search over the switches outside the tree.
//
// Invariant. Every switch of the tree but the earliest, its apex, has exactly one earlier neighbour
// in it. A branch that only climbs may therefore end anywhere; one that has begun to descend must
// end at the apex. Such a branch always exists, by way of the first switch in rank.
//
// Cost. A pass over the tree for each new member switch, and a search that stops as soon as no
// longer branch can do better.

#include "multicast/grafting.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace ibweave {

namespace {

/// A tree that hangs from its apex, as each switch's link to its earlier neighbour.
class HangingTree {
public:
    explicit HangingTree(const TreePlanner& planner)
        : fabric_(planner.fabric()),
          rank_(planner.rank()),
          up_(rank_.size(), no_index),
          holds_(rank_.size()) {}

    bool empty() const { return switches_.empty(); }
    bool holds(SwitchIndex at) const { return holds_[at]; }
    SwitchIndex apex() const { return switches_.front(); }

    /// Returns false if the result is not one safe tree.
    bool add_cables(std::span<const LinkIndex> cables) {
        for (const LinkIndex cable : cables) {
            const Link& link = fabric_.links()[cable];
            const LinkIndex up =
                rank_[link.peer_switch] < rank_[link.owner] ? cable : fabric_.reverse(cable);
            LinkIndex& slot = up_[fabric_.links()[up].owner];
            if (slot != no_index && slot != up) return false;
            slot = up;
            for (const SwitchIndex end : {link.owner, link.peer_switch}) {
                if (!holds_[end]) switches_.push_back(end);
                holds_[end] = true;
            }
        }
        std::ranges::sort(switches_, {}, [&](SwitchIndex at) { return rank_[at]; });
        return std::ranges::count(switches_, no_index, [&](SwitchIndex at) { return up_[at]; }) <=
               1;
    }

    SwitchTree links() const {
        SwitchTree tree;
        for (const SwitchIndex at : std::span(switches_).subspan(1)) tree.push_back(up_[at]);
        return tree;
    }

    /// The cables that have some of `members` on both sides.
    SwitchTree cables_between(std::span<const SwitchIndex> members) const {
        std::vector<unsigned> below(rank_.size());
        for (const SwitchIndex member : members) below[member] = 1;
        SwitchTree cables = links();
        for (auto up = cables.rbegin(); up != cables.rend(); ++up)
            below[parent(*up)] += below[child(*up)];
        std::erase_if(cables, [&](LinkIndex up) {
            return below[child(up)] == 0 || below[child(up)] == below[apex()];
        });
        return cables;
    }

    /// By switch of the tree: the distance to its farthest one. Others get the largest number.
    std::vector<unsigned> reaches() const {
        const SwitchTree tree = links();
        std::vector<unsigned> deepest(rank_.size());
        std::vector<unsigned> second(rank_.size());
        for (auto up = tree.rbegin(); up != tree.rend(); ++up) {
            const unsigned through = deepest[child(*up)] + 1;
            second[parent(*up)] =
                std::max(second[parent(*up)], std::min(through, deepest[parent(*up)]));
            deepest[parent(*up)] = std::max(deepest[parent(*up)], through);
        }
        std::vector<unsigned> upwards(rank_.size());
        std::vector<unsigned> reach(rank_.size(), std::numeric_limits<unsigned>::max());
        reach[apex()] = deepest[apex()];
        for (const LinkIndex up : tree) {
            const bool on_deepest = deepest[child(up)] + 1 == deepest[parent(up)];
            upwards[child(up)] =
                1 + std::max(upwards[parent(up)], (on_deepest ? second : deepest)[parent(up)]);
            reach[child(up)] = std::max(upwards[child(up)], deepest[child(up)]);
        }
        return reach;
    }

private:
    SwitchIndex child(LinkIndex up) const { return fabric_.links()[up].owner; }
    SwitchIndex parent(LinkIndex up) const { return fabric_.links()[up].peer_switch; }

    const Fabric& fabric_;
    std::span<const std::uint32_t> rank_;
    std::vector<SwitchIndex> switches_;  ///< In rank order.
    std::vector<LinkIndex> up_;
    std::vector<bool> holds_;
};

class BranchSearch {
public:
    BranchSearch(const TreePlanner& planner, const HangingTree& tree, double weight)
        : planner_(planner),
          tree_(tree),
          weight_(weight),
          reach_(tree.reaches()),
          ways_(2 * reach_.size()) {}

    std::vector<LinkIndex> from(SwitchIndex member) && {
        const unsigned least_reach = std::ranges::min(reach_);
        std::vector<State> front{state_of(member, false)};
        ways_[front.front()].length = 0;
        for (unsigned length = 1; !front.empty() && length + least_reach <= best_.first; ++length) {
            std::vector<State> next;
            for (const State state : front) extend(state, next);
            front = std::move(next);
        }
        std::vector<LinkIndex> branch;
        for (Way way = arrival_; way.last != no_index; way = ways_[way.before])
            branch.push_back(way.last);
        return branch;
    }

private:
    /// A switch, and whether the branch has begun to descend.
    using State = std::uint32_t;
    static State state_of(SwitchIndex at, bool descending) { return 2 * at + (descending ? 1 : 0); }

    struct Way {
        unsigned length = no_index;
        double price = 0;
        LinkIndex last = no_index;
        State before = 0;
    };

    void extend(State state, std::vector<State>& next) {
        const SwitchIndex at = state / 2;
        for (const Bundle& bundle : planner_.graph().neighbours(at)) {
            const bool down = planner_.rank()[bundle.peer] > planner_.rank()[at];
            // Only switches before the apex can lead down to it.
            if (down ? planner_.rank()[bundle.peer] > planner_.rank()[tree_.apex()]
                     : state % 2 == 1)
                continue;
            for (const LinkIndex link : planner_.graph().links(bundle)) {
                const double price =
                    planner_.loads().price(link, weight_) +
                    planner_.loads().price(planner_.fabric().reverse(link), weight_);
                offer(state_of(bundle.peer, down),
                      {ways_[state].length + 1, ways_[state].price + price, link, state}, next);
            }
        }
    }

    void offer(State state, const Way& way, std::vector<State>& next) {
        if (tree_.holds(state / 2)) {
            const std::pair merit{way.length + reach_[state / 2], way.price};
            if (merit < best_) std::tie(best_, arrival_) = std::pair(merit, way);
            return;
        }
        Way& known = ways_[state];
        if (known.length == no_index) next.push_back(state);
        if (std::pair(way.length, way.price) < std::pair(known.length, known.price)) known = way;
    }

    const TreePlanner& planner_;
    const HangingTree& tree_;
    double weight_;
    std::vector<unsigned> reach_;
    std::vector<Way> ways_;
    std::pair<unsigned, double> best_{no_index, 0};
    Way arrival_;
};

std::vector<LinkIndex> cables_of(const Fabric& fabric, const MulticastTree& tree) {
    std::vector<LinkIndex> cables;
    for (const SwitchPort output : tree) {
        const LinkIndex link = fabric.link_index(output.owner, output.port);
        if (fabric.links()[link].leads_to_switch()) cables.push_back(link);
    }
    return cables;
}

}  // namespace

std::optional<MulticastTree> graft(const TreePlanner& planner, const Group& group,
                                   const MulticastTree& previous) {
    HangingTree before(planner);
    if (!before.add_cables(cables_of(planner.fabric(), previous)) || before.empty())
        return std::nullopt;
    const std::vector<SwitchIndex> members = member_switches(planner.fabric(), group);
    HangingTree tree(planner);
    tree.add_cables(before.cables_between(members));
    if (tree.empty()) return std::nullopt;
    for (const SwitchIndex member : members) {
        if (!tree.holds(member))
            tree.add_cables(BranchSearch(planner, tree, group.weight).from(member));
    }
    return union_of_paths(planner.fabric(), group, tree.links());
}

}  // namespace ibweave
