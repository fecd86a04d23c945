// Joins, leaves and faults.
//
// Idea. The old tree stays, less the branches that no member needs. Each new member switch gets the
// branch that brings its farthest member nearest, and of those the cheapest. The branch is found by
// breadth-first search over the switches outside the tree.
//
// A fault cuts a tree into pieces. Each is tied to the highest one whole, by a single branch from
// its apex. A branch that passes a switch with a kept uplink takes that uplink, even if no member
// needed it before. Kept and new cables together then still form a forest, so no packet can circle
// while the masks are written.
//
// Invariant. Every switch of the tree but the earliest, its apex, has exactly one earlier neighbour
// in it. A branch that only climbs may therefore end anywhere; one that has begun to descend must
// end at the apex. Such a branch always exists, by way of the first switch in rank. It meets no
// piece that is still loose, as all of those lie later in rank.
//
// Cost. A pass over the tree for each new member switch, and a search that stops as soon as no
// longer branch can do better.

#include "multicast/grafting.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include "support/disjoint_sets.hpp"

namespace ibweave {

namespace {

class BranchSearch {
public:
    /// `reach` has, by switch of the tree, what is added to the length of a branch that ends there.
    BranchSearch(const TreePlanner& planner, const HangingTree& tree, const Uplinks& kept,
                 double weight, std::vector<unsigned> reach)
        : planner_(planner),
          tree_(tree),
          kept_(kept),
          weight_(weight),
          reach_(std::move(reach)),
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

    bool may_hang_by(SwitchIndex at, LinkIndex up) const {
        return kept_[at] == no_index || kept_[at] == up;
    }

    void extend(State state, std::vector<State>& next) {
        const SwitchIndex at = state / 2;
        for (const Bundle& bundle : planner_.graph().neighbours(at)) {
            const bool down = planner_.rank()[bundle.peer] > planner_.rank()[at];
            // Only switches before the apex can lead down to it.
            if (down ? planner_.rank()[bundle.peer] > planner_.rank()[tree_.apex()]
                     : state % 2 == 1)
                continue;
            for (const LinkIndex link : planner_.graph().links(bundle)) {
                const LinkIndex back = planner_.fabric().reverse(link);
                if (!(down ? may_hang_by(bundle.peer, back) : may_hang_by(at, link))) continue;
                const double price =
                    planner_.loads().price(link, weight_) + planner_.loads().price(back, weight_);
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
    const Uplinks& kept_;
    double weight_;
    std::vector<unsigned> reach_;
    std::vector<Way> ways_;
    std::pair<unsigned, double> best_{no_index, 0};
    Way arrival_;
};

std::map<SwitchIndex, std::vector<LinkIndex>> connected_cables(const Fabric& fabric,
                                                               const Uplinks& up) {
    DisjointSets pieces(up.size());
    for (SwitchIndex at = 0; at < up.size(); ++at) {
        if (up[at] != no_index) pieces.join(at, fabric.links()[up[at]].peer_switch);
    }
    std::map<SwitchIndex, std::vector<LinkIndex>> by_piece;
    for (SwitchIndex at = 0; at < up.size(); ++at) {
        if (up[at] != no_index) by_piece[pieces.leader(at)].push_back(up[at]);
    }
    return by_piece;
}

/// Without the cables that no member needs, and with the highest piece first.
std::vector<HangingTree> useful_pieces(const TreePlanner& planner, const Uplinks& kept,
                                       std::span<const SwitchIndex> members) {
    std::map<std::uint32_t, HangingTree> by_rank;
    for (const auto& [leader, cables] : connected_cables(planner.fabric(), kept)) {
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

/// A member that hung from a detour would keep it in use after the fault is over.
std::vector<unsigned> reaches_that_favour(const MulticastTree& home, const Fabric& fabric) {
    std::vector<unsigned> reach(fabric.switch_count(), fabric.switch_count());
    for (const SwitchPort output : home) reach[output.owner] = 0;
    return reach;
}

bool is_in(const MulticastTree& tree, SwitchIndex at) {
    return std::ranges::binary_search(tree, at, {}, &SwitchPort::owner);
}

std::vector<LinkIndex> branch_to(SwitchIndex member, const TreePlanner& planner,
                                 const HangingTree& tree, const Uplinks& kept,
                                 const MulticastTree& home, double weight) {
    const bool is_newcomer = !home.empty() && !is_in(home, member);
    std::vector<unsigned> reach =
        is_newcomer ? reaches_that_favour(home, planner.fabric()) : tree.reaches();
    return BranchSearch(planner, tree, kept, weight, std::move(reach)).from(member);
}

}  // namespace

std::optional<MulticastTree> graft(const TreePlanner& planner, const Group& group,
                                   const Uplinks& kept, const MulticastTree& home) {
    const std::vector<SwitchIndex> members = member_switches(planner.fabric(), group);
    std::vector<HangingTree> pieces = useful_pieces(planner, kept, members);
    if (pieces.empty()) {
        // Even a cable that joins no two members has to be kept, or the way home could loop.
        const auto first =
            std::ranges::find_if(members, [&](SwitchIndex at) { return is_in(home, at); });
        if (first == members.end() || std::ranges::count(kept, no_index) == std::ssize(kept))
            return std::nullopt;
        pieces.emplace_back(planner).start_at(*first);
    }

    HangingTree& tree = pieces.front();
    for (const HangingTree& loose : std::span(pieces).subspan(1)) {
        const auto branch =
            BranchSearch(planner, tree, kept, group.weight, tree.reaches()).from(loose.apex());
        if (branch.empty()) continue;
        tree.add_cables(branch);
        tree.add_cables(loose.links());
    }
    for (const SwitchIndex member : members) {
        if (!tree.holds(member))
            tree.add_cables(branch_to(member, planner, tree, kept, home, group.weight));
    }
    return union_of_paths(planner.fabric(), group, tree.links());
}

MulticastTree graft_for(SwitchPort newcomer, const TreePlanner& planner, const MulticastTree& tree,
                        const MulticastTree& home, double weight) {
    const Fabric& fabric = planner.fabric();
    const MulticastTree cables = cables_of(fabric, tree);
    if (cables.empty() || !is_allowed(planner, cables)) return {};
    std::vector<LinkIndex> links;
    for (const SwitchPort output : cables)
        links.push_back(fabric.link_index(output.owner, output.port));
    HangingTree hanging(planner);
    hanging.add_cables(links);

    MulticastTree ports{newcomer};
    if (hanging.holds(newcomer.owner)) return ports;
    const Uplinks kept = uplinks_of(planner, cables, home);
    for (const LinkIndex index : branch_to(newcomer.owner, planner, hanging, kept, home, weight)) {
        const Link& link = fabric.links()[index];
        ports.insert(ports.end(), {{link.owner, link.port}, {link.peer_switch, link.peer_port}});
    }
    std::ranges::sort(ports);
    return ports;
}

}  // namespace ibweave
