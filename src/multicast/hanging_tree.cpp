#include "multicast/hanging_tree.hpp"

#include <algorithm>
#include <limits>

namespace ibweave {

namespace {

LinkIndex upwards(const Fabric& fabric, std::span<const std::uint32_t> rank, LinkIndex cable) {
    const Link& link = fabric.links()[cable];
    return rank[link.peer_switch] < rank[link.owner] ? cable : fabric.reverse(cable);
}

}  // namespace

MulticastTree cables_of(const Fabric& fabric, MulticastTree tree) {
    std::erase_if(tree, [&](SwitchPort output) {
        return !fabric.links_of(output.owner)[number(output.port)].leads_to_switch();
    });
    return tree;
}

Uplinks uplinks_of(const TreePlanner& planner, const MulticastTree& preferred,
                   const MulticastTree& other) {
    const Fabric& fabric = planner.fabric();
    Uplinks up(fabric.switch_count(), no_index);
    for (const MulticastTree* tree : {&preferred, &other}) {
        for (const SwitchPort output : cables_of(fabric, *tree)) {
            const LinkIndex cable =
                upwards(fabric, planner.rank(), fabric.link_index(output.owner, output.port));
            const Link& link = fabric.links()[cable];
            if (up[link.owner] == no_index && link.owner != link.peer_switch &&
                planner.may_share(link.owner, link.peer_switch))
                up[link.owner] = cable;
        }
    }
    return up;
}

bool is_allowed(const TreePlanner& planner, const MulticastTree& tree) {
    const Fabric& fabric = planner.fabric();
    const Uplinks up = uplinks_of(planner, tree);
    return std::ranges::all_of(tree, [&](SwitchPort output) {
        const LinkIndex index = fabric.link_index(output.owner, output.port);
        const Link& link = fabric.links()[index];
        return link.leads_to_switch() &&
               (up[link.owner] == index || up[link.peer_switch] == fabric.reverse(index));
    });
}

bool turns_from_down_to_up(const Fabric& fabric, std::span<const std::uint32_t> rank,
                           const MulticastTree& tree) {
    std::vector<SwitchIndex> earlier(rank.size(), no_index);
    return std::ranges::any_of(tree, [&](SwitchPort output) {
        const Link& link = fabric.links_of(output.owner)[number(output.port)];
        if (!link.leads_to_switch()) return false;
        const auto [upper, lower] = std::ranges::minmax(link.owner, link.peer_switch, {},
                                                        [&](SwitchIndex at) { return rank[at]; });
        const SwitchIndex known = std::exchange(earlier[lower], upper);
        return known != no_index && known != upper;
    });
}

HangingTree::HangingTree(const TreePlanner& planner)
    : fabric_(&planner.fabric()),
      rank_(planner.rank()),
      up_(rank_.size(), no_index),
      holds_(rank_.size()) {}

void HangingTree::start_at(SwitchIndex at) {
    switches_.push_back(at);
    holds_[at] = true;
}

void HangingTree::add_cables(std::span<const LinkIndex> cables) {
    for (const LinkIndex cable : cables) {
        const Link& link = fabric_->links()[cable];
        const LinkIndex up = upwards(*fabric_, rank_, cable);
        up_[child(up)] = up;
        for (const SwitchIndex end : {link.owner, link.peer_switch}) {
            if (!holds_[end]) switches_.push_back(end);
            holds_[end] = true;
        }
    }
    std::ranges::sort(switches_, {}, [&](SwitchIndex at) { return rank_[at]; });
}

SwitchTree HangingTree::links() const {
    SwitchTree tree;
    for (const SwitchIndex at : std::span(switches_).subspan(1)) tree.push_back(up_[at]);
    return tree;
}

/// By switch: the members on it and beyond its later neighbours.
std::vector<unsigned> HangingTree::count_below(std::span<const SwitchIndex> members) const {
    std::vector<unsigned> below(rank_.size());
    for (const SwitchIndex member : members) below[member] = 1;
    for (std::size_t place = switches_.size() - 1; place > 0; --place)
        below[parent(up_[switches_[place]])] += below[switches_[place]];
    return below;
}

SwitchTree HangingTree::cables_between(std::span<const SwitchIndex> members) const {
    const std::vector<unsigned> below = count_below(members);
    SwitchTree cables = links();
    std::erase_if(cables, [&](LinkIndex up) {
        return below[child(up)] == 0 || below[child(up)] == below[apex()];
    });
    return cables;
}

std::uint64_t HangingTree::total_distance(std::span<const SwitchIndex> members) const {
    const std::vector<unsigned> below = count_below(members);
    std::uint64_t total = 0;
    for (const SwitchIndex at : switches_)
        total += std::uint64_t{below[at]} * (below[apex()] - below[at]);
    return total;
}

std::vector<unsigned> HangingTree::reaches() const {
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

}  // namespace ibweave
