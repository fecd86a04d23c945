// Joins, leaves and faults.
//
// Idea. The old tree stays, less the branches that no member needs. Each new member switch gets the
// branch that brings its farthest member nearest, and of those the cheapest. The branch is found by
// breadth-first search over the switches outside the tree.
//
// A fault cuts a tree into pieces. Each is tied to the highest one whole, by a single branch from
// its apex. Old and new cables together then still form a tree, so no packet can circle while the
// masks are written. Only a piece for which there is no such branch is given up.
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
#include <map>
#include <tuple>
#include "support/disjoint_sets.hpp"

namespace ibweave {

namespace {

LinkIndex upwards(const Fabric& fabric, std::span<const std::uint32_t> rank, LinkIndex cable) {
    const Link& link = fabric.links()[cable];
    return rank[link.peer_switch] < rank[link.owner] ? cable : fabric.reverse(cable);
}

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

    /// The result must be one tree that keeps to the invariant.
    void add_cables(std::span<const LinkIndex> cables) {
        for (const LinkIndex cable : cables) {
            const Link& link = fabric_.links()[cable];
            const LinkIndex up = upwards(fabric_, rank_, cable);
            up_[child(up)] = up;
            for (const SwitchIndex end : {link.owner, link.peer_switch}) {
                if (!holds_[end]) switches_.push_back(end);
                holds_[end] = true;
            }
        }
        std::ranges::sort(switches_, {}, [&](SwitchIndex at) { return rank_[at]; });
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
        std::vector<unsigned> above(rank_.size());
        std::vector<unsigned> reach(rank_.size(), std::numeric_limits<unsigned>::max());
        reach[apex()] = deepest[apex()];
        for (const LinkIndex up : tree) {
            const bool on_deepest = deepest[child(up)] + 1 == deepest[parent(up)];
            above[child(up)] =
                1 + std::max(above[parent(up)], (on_deepest ? second : deepest)[parent(up)]);
            reach[child(up)] = std::max(above[child(up)], deepest[child(up)]);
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
    /// The branch keeps clear of the trees in `others`.
    BranchSearch(const TreePlanner& planner, const HangingTree& tree, double weight,
                 std::span<const HangingTree> others = {})
        : planner_(planner),
          tree_(tree),
          others_(others),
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
        if (std::ranges::any_of(others_,
                                [&](const HangingTree& other) { return other.holds(state / 2); }))
            return;
        Way& known = ways_[state];
        if (known.length == no_index) next.push_back(state);
        if (std::pair(way.length, way.price) < std::pair(known.length, known.price)) known = way;
    }

    const TreePlanner& planner_;
    const HangingTree& tree_;
    std::span<const HangingTree> others_;
    double weight_;
    std::vector<unsigned> reach_;
    std::vector<Way> ways_;
    std::pair<unsigned, double> best_{no_index, 0};
    Way arrival_;
};

/// What is left of `previous` where no switch may keep a second earlier neighbour.
std::map<SwitchIndex, std::vector<LinkIndex>> connected_cables(const TreePlanner& planner,
                                                               const MulticastTree& previous) {
    const Fabric& fabric = planner.fabric();
    std::vector<LinkIndex> up(fabric.switch_count(), no_index);
    DisjointSets pieces(up.size());
    for (const SwitchPort output : cables_of(fabric, previous)) {
        const LinkIndex cable =
            upwards(fabric, planner.rank(), fabric.link_index(output.owner, output.port));
        const Link& link = fabric.links()[cable];
        if (up[link.owner] == no_index && planner.may_share(link.owner, link.peer_switch) &&
            pieces.join(link.owner, link.peer_switch))
            up[link.owner] = cable;
    }
    std::map<SwitchIndex, std::vector<LinkIndex>> by_piece;
    for (SwitchIndex at = 0; at < up.size(); ++at) {
        if (up[at] != no_index) by_piece[pieces.leader(at)].push_back(up[at]);
    }
    return by_piece;
}

/// Without the cables that no member needs, and with the highest piece first.
std::vector<HangingTree> useful_pieces(const TreePlanner& planner, const MulticastTree& previous,
                                       std::span<const SwitchIndex> members) {
    std::map<std::uint32_t, HangingTree> by_rank;
    for (const auto& [leader, cables] : connected_cables(planner, previous)) {
        HangingTree whole(planner);
        whole.add_cables(cables);
        HangingTree pruned(planner);
        pruned.add_cables(whole.cables_between(members));
        if (!pruned.empty()) by_rank.emplace(planner.rank()[pruned.apex()], pruned);
    }
    std::vector<HangingTree> pieces;
    pieces.reserve(by_rank.size());
    for (auto& [rank, piece] : by_rank) pieces.push_back(std::move(piece));
    return pieces;
}

}  // namespace

MulticastTree cables_of(const Fabric& fabric, MulticastTree tree) {
    std::erase_if(tree, [&](SwitchPort output) {
        return !fabric.links_of(output.owner)[number(output.port)].leads_to_switch();
    });
    return tree;
}

std::optional<MulticastTree> graft(const TreePlanner& planner, const Group& group,
                                   const MulticastTree& previous) {
    const std::vector<SwitchIndex> members = member_switches(planner.fabric(), group);
    std::vector<HangingTree> pieces = useful_pieces(planner, previous, members);
    if (pieces.empty()) return std::nullopt;

    HangingTree& tree = pieces.front();
    for (auto loose = std::span(pieces).subspan(1); !loose.empty(); loose = loose.subspan(1)) {
        const auto branch =
            BranchSearch(planner, tree, group.weight, loose).from(loose.front().apex());
        if (branch.empty()) continue;
        tree.add_cables(branch);
        tree.add_cables(loose.front().links());
    }
    for (const SwitchIndex member : members) {
        if (!tree.holds(member))
            tree.add_cables(BranchSearch(planner, tree, group.weight).from(member));
    }
    return union_of_paths(planner.fabric(), group, tree.links());
}

}  // namespace ibweave
