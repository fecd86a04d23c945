// The groups behind the masks that a new master finds.
//
// Idea. Masks name a tree's receivers, but not its senders. So a switch of the tree that has hosts
// stands in for whichever of them send, unless a cable feeds it one way only. For these members the
// same cables give the same masks, one-way or two-way. The tree is then a group's like any other:
// it is proven, grafted onto, repaired, and taken off drained parts.
//
// The SA may give the MLID to another MGID than before. The tree then serves both, as if the two
// were merged, and adapters drop the packets of a group that they are not attached to.
//
// Invariant. No member that joins takes a port out of a mask.
//
// Cost. A search in each tree for each of its cables, once.

#include "plan/groups/former_members.hpp"

#include <algorithm>

#include "verify/multicast_check.hpp"

namespace ibweave {

namespace {

std::vector<EndpointIndex> stand_ins_for_senders(const Fabric& fabric, const MulticastTree& tree) {
    std::vector<bool> sends(fabric.switch_count());
    for (const SwitchPort output : tree) {
        if (fabric.hosts_on(output.owner) > 0 || output.port == management_port)
            sends[output.owner] = true;
    }
    for (const SwitchPort output : cables_of(fabric, tree)) {
        const Link& link = fabric.link_at(output.owner, output.port);
        if (!std::ranges::binary_search(tree, SwitchPort{link.peer_switch, link.peer_port}))
            sends[link.peer_switch] = false;
    }
    std::vector<EndpointIndex> senders;
    for (SwitchIndex at = 0; at < sends.size(); ++at) {
        if (sends[at]) senders.push_back(fabric.management_endpoint(at));
    }
    return senders;
}

}  // namespace

FormerMembers::FormerMembers(std::shared_ptr<const Fabric> fabric, const Mfts& read,
                             const StoredTrees& stored)
    : fabric_(std::move(fabric)) {
    for (const auto& [lid, tree] : read) {
        Group group = group_in_masks(*fabric_, lid, tree);
        group.senders = stand_ins_for_senders(*fabric_, tree);
        if (group.receivers.empty() || group.senders.empty()) continue;
        sort_and_drop_repeats(group.receivers);
        if (const auto known = stored.find(lid); known != stored.end()) {
            group.weight = known->second.weight;
            group.sl = known->second.sl;
        }
        groups_.emplace(lid, std::move(group));
    }
}

std::vector<Lid> FormerMembers::mlids() const {
    std::vector<Lid> lids;
    for (const auto& [lid, group] : groups_) lids.push_back(lid);
    return lids;
}

GroupTable FormerMembers::added_to(const GroupTable& joined, const Fabric& fabric) const {
    const auto read = [this, joined, &fabric](Lid lid) {
        if (!has(lid)) return joined.read(lid);
        Group former = carry_over(groups_.at(lid), *fabric_, fabric);
        if (!joined.has(lid)) return former;
        Group group = joined.read(lid);
        former.weight = 0;
        absorb(group, former);
        group.sl = std::max(group.sl, former.sl);
        return group;
    };
    return {[this, exists = joined.has](Lid lid) { return has(lid) || exists(lid); }, read,
            joined.may_have_lost_groups};
}

}  // namespace ibweave
