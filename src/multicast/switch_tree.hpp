#pragma once

#include <vector>

#include "fabric/fabric.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

/// A tree of switches, as the link from each one but the root to its parent. Every link comes after
/// the link of its parent.
using SwitchTree = std::vector<LinkIndex>;

/// How many of a group's members some part of the fabric has.
struct Membership {
    std::uint32_t senders = 0;
    std::uint32_t receivers = 0;

    void operator+=(Membership more) {
        senders += more.senders;
        receivers += more.receivers;
    }
};

/// Whether packets have to leave that part, and to enter it.
struct Traffic {
    bool outward = false;
    bool inward = false;
};

inline Traffic traffic_of(const Group& group, Membership inside) {
    const bool receivers_outside = inside.receivers != group.receivers.size();
    const bool senders_outside = inside.senders != group.senders.size();
    return {inside.senders > 0 && receivers_outside, inside.receivers > 0 && senders_outside};
}

/// The switches that the group's senders and receivers are attached to, sorted.
std::vector<std::pair<SwitchIndex, Membership>> count_members(const Fabric& fabric,
                                                              const Group& group);
std::vector<SwitchIndex> member_switches(const Fabric& fabric, const Group& group);

/// The union of the output ports on the paths through `tree` from each sender to each other
/// receiver. `tree` must touch all member switches; branches with no member are left out.
MulticastTree union_of_paths(const Fabric& fabric, const Group& group, const SwitchTree& tree);

}  // namespace ibweave
