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
#include <unordered_map>

namespace ibweave {

namespace {

struct Membership {
    std::size_t senders = 0;
    std::size_t receivers = 0;
};

}  // namespace

std::vector<SwitchIndex> member_switches(const Fabric& fabric, const Group& group) {
    std::vector<SwitchIndex> switches;
    for (const auto* members : {&group.senders, &group.receivers}) {
        for (const EndpointIndex member : *members) {
            switches.push_back(fabric.endpoints()[member].attached_switch);
        }
    }
    sort_and_drop_repeats(switches);
    return switches;
}

MulticastTree union_of_paths(const Fabric& fabric, const Group& group, const SwitchTree& tree) {
    MulticastTree ports;
    std::unordered_map<SwitchIndex, Membership> below;
    for (const EndpointIndex sender : group.senders) {
        ++below[fabric.endpoints()[sender].attached_switch].senders;
    }
    for (const EndpointIndex receiver : group.receivers) {
        const Endpoint& endpoint = fabric.endpoints()[receiver];
        ++below[endpoint.attached_switch].receivers;
        const bool hears_others = group.senders.size() > 1 ||
                                  (group.senders.size() == 1 && group.senders.front() != receiver);
        if (hears_others) ports.push_back({endpoint.attached_switch, endpoint.attached_port});
    }
    for (auto index = tree.rbegin(); index != tree.rend(); ++index) {
        const Link& link = fabric.links()[*index];
        const Membership inside = below[link.owner];
        if (inside.senders > 0 && inside.receivers < group.receivers.size()) {
            ports.push_back({link.owner, link.port});
        }
        if (inside.receivers > 0 && inside.senders < group.senders.size()) {
            ports.push_back({link.peer_switch, link.peer_port});
        }
        below[link.peer_switch].senders += inside.senders;
        below[link.peer_switch].receivers += inside.receivers;
    }
    std::ranges::sort(ports);
    return ports;
}

}  // namespace ibweave
