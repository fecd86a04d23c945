#include "emulator/emulated_fabric.hpp"

#include <algorithm>
#include <utility>

namespace ibweave {

EmulatedFabric::EmulatedFabric(const Fabric& whole, std::vector<Group> groups)
    : whole_(whole), groups_(std::move(groups)) {
    for (const Group& group : groups_) members_send_.push_back(group.senders == group.receivers);
}

LinkIndex EmulatedFabric::cable_of(LinkIndex link) const {
    return whole_.links()[link].leads_to_switch() ? std::min(link, whole_.reverse(link)) : link;
}

void EmulatedFabric::apply(const Event& event) {
    using enum Event::Kind;
    if (event.kind == LinkDown || event.kind == SwitchDown) down_.insert(cable_of(event.link));
    if (event.kind == LinkUp || event.kind == SwitchUp) down_.erase(cable_of(event.link));
    if (event.kind == Join || event.kind == Leave) set_membership(event, event.kind == Join);
    if (event.kind != LinkRate) return;
    rates_[cable_of(event.link)] = event.rate;
    if (event.rate == whole_.links()[event.link].rate) rates_.erase(cable_of(event.link));
}

void EmulatedFabric::set_membership(const Event& event, bool member) {
    Group& group = groups_[event.group];
    const EndpointIndex port = whole_.links()[event.link].peer_endpoint;
    std::erase(group.receivers, port);
    if (member) group.receivers.insert(std::ranges::lower_bound(group.receivers, port), port);
    if (members_send_[event.group]) group.senders = group.receivers;
}

Discovery EmulatedFabric::discovery() const {
    Discovery discovery;
    Inventory& inventory = discovery.inventory;
    std::vector<SwitchIndex> place(whole_.switch_count(), no_index);
    for (SwitchIndex at = 0; at < whole_.switch_count(); ++at) {
        if (down_.contains(whole_.link_index(at, management_port))) continue;
        place[at] = static_cast<SwitchIndex>(inventory.switches.size());
        inventory.switches.push_back(whole_.switches()[at]);
    }
    for (LinkIndex index = 0; index < whole_.link_count(); ++index) {
        const Link& link = whole_.links()[index];
        if (link.port == management_port || cable_of(index) != index || down_.contains(index))
            continue;
        const Rate rate = rates_.contains(index) ? rates_.at(index) : link.rate;
        if (link.leads_to_endpoint()) {
            Endpoint port = whole_.endpoints()[link.peer_endpoint];
            port.attached_switch = place[link.owner];
            port.rate = rate;
            (place[link.owner] == no_index ? discovery.stranded : inventory.endpoints)
                .push_back(std::move(port));
        } else if (link.leads_to_switch() && place[link.owner] != no_index &&
                   place[link.peer_switch] != no_index) {
            inventory.cables.push_back(
                {{place[link.owner], link.port}, {place[link.peer_switch], link.peer_port}, rate});
        }
    }
    return discovery;
}

EventBatch EmulatedFabric::restoration() const {
    EventBatch events;
    for (const LinkIndex link : down_) {
        const bool whole_switch = whole_.links()[link].port == management_port;
        events.push_back({whole_switch ? Event::Kind::SwitchUp : Event::Kind::LinkUp, link});
    }
    for (const auto& [link, rate] : rates_)
        events.push_back({Event::Kind::LinkRate, link, whole_.links()[link].rate});
    return events;
}

}  // namespace ibweave
