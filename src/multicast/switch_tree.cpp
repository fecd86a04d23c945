// From a tree to port masks.
//
// Idea. A port lies on some path exactly when a sender is behind it and a receiver is beyond it.
// That one rule gives a one-way tree for one sender and a two-way tree where all members send.
//
// Invariant. All paths lie in one tree, so whichever sender floods it, no switch is entered twice.
//
// Cost. One pass over the members and one over the tree.

#include "multicast/switch_tree.hpp"

#include <algorithm>

namespace ibweave {

std::vector<std::pair<SwitchIndex, Membership>> count_members(const Fabric& fabric,
                                                              const Group& group) {
    std::vector<std::pair<SwitchIndex, Membership>> counts;
    // Endpoints are numbered switch by switch, so each switch's members are a run of each list.
    auto sender = group.senders.begin();
    auto receiver = group.receivers.begin();
    while (sender != group.senders.end() || receiver != group.receivers.end()) {
        const EndpointIndex next =
            std::min(sender != group.senders.end() ? *sender : no_index,
                     receiver != group.receivers.end() ? *receiver : no_index);
        const SwitchIndex at = fabric.endpoints()[next].attached_switch;
        const EndpointIndex end = fabric.end_of_endpoints(at);
        Membership membership;
        for (; sender != group.senders.end() && *sender < end; ++sender) ++membership.senders;
        for (; receiver != group.receivers.end() && *receiver < end; ++receiver)
            ++membership.receivers;
        counts.emplace_back(at, membership);
    }
    return counts;
}

std::vector<SwitchIndex> member_switches(const Fabric& fabric, const Group& group) {
    std::vector<SwitchIndex> switches;
    for (const auto& [at, membership] : count_members(fabric, group)) switches.push_back(at);
    return switches;
}

MulticastTree union_of_paths(const Fabric& fabric, const Group& group, const SwitchTree& tree) {
    MulticastTree ports;
    std::vector<Membership> below(fabric.switch_count());
    for (const auto& [at, membership] : count_members(fabric, group)) below[at] = membership;
    for (auto index = tree.rbegin(); index != tree.rend(); ++index) {
        const Link& link = fabric.links()[*index];
        const Traffic traffic = traffic_of(group, below[link.owner]);
        if (traffic.outward) ports.push_back({link.owner, link.port});
        if (traffic.inward) ports.push_back({link.peer_switch, link.peer_port});
        below[link.peer_switch] += below[link.owner];
    }
    std::ranges::sort(ports);

    const auto between_switches = std::ssize(ports);
    for (const EndpointIndex receiver : group.receivers) {
        const bool hears_others = group.senders.size() > 1 ||
                                  (group.senders.size() == 1 && group.senders.front() != receiver);
        if (hears_others) ports.push_back(attachment_of(fabric.endpoints()[receiver]));
    }
    std::ranges::inplace_merge(ports, ports.begin() + between_switches);
    return ports;
}

}  // namespace ibweave
