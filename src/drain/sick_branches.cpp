// Multicast for the hosts of sick switches.
//
// Idea. Such a switch hangs from the tree by one cable, and port 0 of the neighbour there stands in
// for its members while the tree is built. If it takes no MFTs, that has to be the one cable that
// its mask has. A mask with several gets no packets, since it would pass them on.
//
// Invariant. Each branch is a leaf of the tree, so it adds no cycle.
//
// Cost. For each sick switch, a look at each member and at the installed tree.

#include "drain/sick_branches.hpp"

#include <algorithm>

namespace ibweave {

namespace {

MulticastTree ports_on(const Fabric& fabric, SwitchIndex at,
                       std::span<const EndpointIndex> members) {
    MulticastTree ports;
    for (const EndpointIndex member : members) {
        const Endpoint& port = fabric.endpoints()[member];
        if (port.attached_switch == at) ports.push_back({at, port.attached_port});
    }
    return ports;
}

std::vector<LinkIndex> cables_in_mask(const Fabric& fabric, SwitchIndex at,
                                      const MulticastTree& tree) {
    std::vector<LinkIndex> cables;
    for (const auto [owner, port] : tree) {
        if (owner == at &&
            (fabric.link_at(at, port).leads_to_switch() || fabric.has_unknown_peer({at, port})))
            cables.push_back(fabric.link_index(at, port));
    }
    return cables;
}

}  // namespace

SickBranches::SickBranches(const UsableFabric& usable, const ReadTables* read, const Group& group)
    : usable_(usable), usable_group_(usable.restrict_group(group)) {
    if (read == nullptr || !read->mfts) return;
    const auto installed = read->mfts->find(group.lid);
    for (const SickSwitch& sick : read->sick)
        add_branch(sick, group,
                   installed != read->mfts->end() ? installed->second : MulticastTree{});
}

void SickBranches::add_branch(const SickSwitch& sick, const Group& group,
                              const MulticastTree& installed) {
    const Fabric& fabric = usable_.whole();
    const std::vector<LinkIndex> doors = usable_.doors_of(sick.at);
    const std::vector<LinkIndex> cables = cables_in_mask(fabric, sick.at, installed);
    auto door = std::ranges::find_first_of(doors, cables);
    const bool sends = !ports_on(fabric, sick.at, group.senders).empty();
    if (sick.takes_mfts) {
        const MulticastTree receivers = ports_on(fabric, sick.at, group.receivers);
        if (doors.empty() || (receivers.empty() && !sends)) return;
        if (door == doors.end()) door = doors.begin();
        branches_.insert(branches_.end(), receivers.begin(), receivers.end());
        branches_.push_back({sick.at, fabric.links()[*door].port});
    } else if (!sick.is_mft_known || door == doors.end() || cables.size() > 1) {
        return;
    }
    const Link& link = fabric.links()[*door];
    branches_.push_back({link.peer_switch, link.peer_port});
    add_stand_in(link.peer_switch, sends || group.mode == GroupMode::Shared);
}

void SickBranches::add_stand_in(SwitchIndex at, bool sends) {
    const Fabric& fabric = usable_.whole();
    const EndpointIndex port =
        usable_.fabric().find_endpoint(fabric.switches()[at].port_guid).value();
    if (!std::ranges::binary_search(usable_group_.receivers, port))
        stand_ins_.push_back({at, management_port});
    usable_group_.receivers.push_back(port);
    if (sends) usable_group_.senders.push_back(port);
    sort_and_drop_repeats(usable_group_.receivers);
    sort_and_drop_repeats(usable_group_.senders);
}

MulticastTree SickBranches::extend(MulticastTree tree) const {
    tree = usable_.extend(std::move(tree));
    if (branches_.empty()) return tree;
    for (const SwitchPort stand_in : stand_ins_) std::erase(tree, stand_in);
    tree.insert(tree.end(), branches_.begin(), branches_.end());
    sort_and_drop_repeats(tree);
    return tree;
}

}  // namespace ibweave
