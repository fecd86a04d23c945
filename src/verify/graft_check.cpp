// Does a sound tree stay sound with one more member?
//
// Idea. Take a switch that has a member, or that lies between two members on cables that run both
// ways. Every member's packet enters it once, and what it sends to all its ports reaches every
// member once. So a two-way path from there, through switches that the tree does not touch, serves
// the newcomer at its end and changes nothing for the others.
//
// Invariant. The only new turns are those along that path, and where it meets the tree.
//
// Cost. The ports of the switches on the path, and on the ways from it to two members.

#include "verify/graft_check.hpp"

#include <algorithm>

namespace ibweave {

namespace {

using Cables = std::vector<LinkIndex>;

std::span<const SwitchPort> mask_of(const MulticastTree& tree, SwitchIndex at) {
    return {std::ranges::lower_bound(tree, at, {}, &SwitchPort::owner),
            std::ranges::upper_bound(tree, at, {}, &SwitchPort::owner)};
}

bool leads_to_a_member(const Fabric& fabric, SwitchPort output) {
    return fabric.link_at(output.owner, output.port).leads_to_endpoint();
}

bool has_a_member(const Fabric& fabric, const MulticastTree& tree, SwitchIndex at) {
    return std::ranges::any_of(
        mask_of(tree, at), [&](SwitchPort output) { return leads_to_a_member(fabric, output); });
}

/// The links of `tree` out of a switch, but for `back`. Nothing if a cable there runs one way.
std::optional<Cables> cables_from(const Fabric& fabric, const MulticastTree& tree, SwitchIndex at,
                                  LinkIndex back = no_index) {
    Cables cables;
    for (const Link& link : fabric.links_of(at)) {
        if (!link.leads_to_switch()) continue;
        const bool leaves = std::ranges::binary_search(tree, SwitchPort{at, link.port});
        if (leaves !=
            std::ranges::binary_search(tree, SwitchPort{link.peer_switch, link.peer_port}))
            return std::nullopt;
        if (const LinkIndex index = fabric.link_index(at, link.port); leaves && index != back)
            cables.push_back(index);
    }
    return cables;
}

/// It tries one way only, since all tips of the trees that are of interest have members.
bool has_a_member_beyond(const Fabric& fabric, const MulticastTree& tree, LinkIndex link) {
    for (unsigned hops = 0; hops < fabric.switch_count(); ++hops) {
        const SwitchIndex at = fabric.links()[link].peer_switch;
        if (has_a_member(fabric, tree, at)) return true;
        const std::optional<Cables> onward = cables_from(fabric, tree, at, fabric.reverse(link));
        if (!onward || onward->empty()) break;
        link = onward->front();
    }
    return false;
}

bool is_between_members(const Fabric& fabric, const MulticastTree& tree, const Cables& cables) {
    return cables.size() > 1 && has_a_member_beyond(fabric, tree, cables.front()) &&
           has_a_member_beyond(fabric, tree, cables.back());
}

/// Both ways between `back` and each of `others`, which all leave one switch.
void add_turns(const Fabric& fabric, LinkIndex back, const Cables& others,
               std::vector<Turn>& turns) {
    if (back == no_index) return;
    for (const LinkIndex other : others) {
        turns.push_back({fabric.reverse(back), fabric.links()[other].port});
        turns.push_back({fabric.reverse(other), fabric.links()[back].port});
    }
}

}  // namespace

/// A member that is left alone would have to lose its port too.
bool is_beside_a_member(const Fabric& fabric, const MulticastTree& tree, SwitchPort port) {
    const std::span<const SwitchPort> mask = mask_of(tree, port.owner);
    const auto is_anothers = [&](SwitchPort output) {
        return output != port && leads_to_a_member(fabric, output);
    };
    return leads_to_a_member(fabric, port) && std::ranges::any_of(mask, is_anothers) &&
           tree.size() > (std::ranges::binary_search(mask, port) ? 2U : 1U);
}

std::optional<std::vector<Turn>> follow_graft(const Fabric& fabric, const MulticastTree& tree,
                                              const MulticastTree& graft, SwitchPort port) {
    if (!leads_to_a_member(fabric, port) || !std::ranges::binary_search(graft, port))
        return std::nullopt;
    std::vector<Turn> turns;
    SwitchIndex at = port.owner;
    LinkIndex back = no_index;
    std::size_t ports = 1;
    for (; mask_of(tree, at).empty(); ports += 2) {
        const std::optional<Cables> onward = cables_from(fabric, graft, at, back);
        if (!cables_from(fabric, tree, at) || !onward || onward->size() != 1) return std::nullopt;
        add_turns(fabric, back, *onward, turns);
        back = fabric.reverse(onward->front());
        at = fabric.links()[back].owner;
    }
    const std::optional<Cables> old = cables_from(fabric, tree, at);
    if (ports != graft.size() || !old ||
        !(has_a_member(fabric, tree, at) || is_between_members(fabric, tree, *old)))
        return std::nullopt;
    add_turns(fabric, back, *old, turns);
    return turns;
}

}  // namespace ibweave
