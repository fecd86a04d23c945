// Reads drains off the switches' LFTs.
//
// Idea. Any engine sends a neighbour's LID straight to that neighbour, so a cable with no entry at
// either end has been left out on purpose. The exceptions are lateral cables, and parallel ones
// that there was too little to spread over, or that the engine does not spread over at all. A
// switch with such a cable is itself drained if it hangs: it passes no traffic, and sends all
// hosts' LIDs up one cable.
//
// Invariant. No part that is found carries a route between hosts, so to drain it moves none.
//
// Cost. A few looks at each entry.

#include "drain/part_usage.hpp"

#include <algorithm>
#include <set>

namespace ibweave {

namespace {

/// The link by which a LID leaves the last switch, or null if no switch delivers it.
const Link* delivery_of(const Fabric& fabric, std::span<const Port> column) {
    for (SwitchIndex at = 0; at < column.size(); ++at) {
        if (const Link& link = fabric.link_at(at, column[at]); link.leads_to_endpoint())
            return &link;
    }
    return nullptr;
}

}  // namespace

PartUsage::PartUsage(Topology topology, const Lfts& lfts, const std::vector<bool>& telling)
    : topology_(std::move(topology)),
      fabric_(topology_.fabric()),
      has_entry_(fabric_.link_count()),
      has_hosts_entry_(fabric_.link_count()),
      traffic_(fabric_.link_count()) {
    std::vector<bool> lacks_a_switch(fabric_.switch_count());
    for (Lid lid{1}; lid <= lfts.highest_lid(); lid = lid + 1) {
        const std::span<const Port> column = lfts.column(lid);
        const Link* last = delivery_of(fabric_, column);
        if (last == nullptr) continue;
        const bool is_hosts = fabric_.leads_to_host(*last);
        for (SwitchIndex at = 0; at < column.size(); ++at) {
            if (!fabric_.link_at(at, column[at]).is_cabled()) {
                if (column[at] == no_port && last->port == management_port)
                    lacks_a_switch[at] = true;
                continue;
            }
            has_entry_[fabric_.link_index(at, column[at])] = true;
            if (is_hosts) has_hosts_entry_[fabric_.link_index(at, column[at])] = true;
        }
        if (is_hosts) follow_routes(column);
    }
    // A switch that has just been plugged in may have any tables.
    for (LinkIndex link = 0; link < fabric_.link_count(); ++link)
        has_gaps_ |=
            telling[link] && has_entry_[link] && lacks_a_switch[fabric_.links()[link].owner];
    spreads_ = spreads_as_a_rule(telling);
}

/// Some engines, such as lash, use only one of several parallel cables.
bool PartUsage::spreads_as_a_rule(const std::vector<bool>& telling) const {
    const SwitchGraph& graph = topology_.graph();
    unsigned spread = 0;
    unsigned single = 0;
    for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at) {
        for (const Bundle& bundle : graph.neighbours(at)) {
            const auto count = [&](auto holds) {
                return std::ranges::count_if(graph.links(bundle), holds);
            };
            if (count([&](LinkIndex cable) { return telling[cable]; }) < 2) continue;
            if (count([&](LinkIndex cable) { return has_entry_[cable]; }) > 1)
                ++spread;
            else if (count([&](LinkIndex cable) { return traffic_[cable] > 1; }) > 0)
                ++single;
        }
    }
    return spread > 0 && spread >= single;
}

void PartUsage::follow_routes(std::span<const Port> column) {
    std::vector<bool> is_passed(column.size());
    for (SwitchIndex source = 0; source < column.size(); ++source) {
        if (fabric_.hosts_on(source) == 0) continue;
        for (SwitchIndex at = source; at != no_index && !is_passed[at];) {
            is_passed[at] = true;
            const Link& link = fabric_.link_at(at, column[at]);
            if (link.is_cabled()) ++traffic_[fabric_.link_index(at, link.port)];
            at = link.peer_switch;
        }
    }
}

bool PartUsage::carries_traffic(LinkIndex part) const {
    const Link& link = fabric_.links()[part];
    if (link.leads_to_switch()) return traffic_[part] + traffic_[fabric_.reverse(part)] > 0;
    if (link.port != management_port) return traffic_[part] > 0;
    return std::ranges::any_of(
        std::span(traffic_).subspan(part, fabric_.links_of(link.owner).size()), std::identity());
}

bool PartUsage::is_idle(LinkIndex cable) const {
    return !has_entry_[cable] && !has_entry_[fabric_.reverse(cable)];
}

bool PartUsage::is_lateral(LinkIndex cable) const {
    const Link& link = fabric_.links()[cable];
    return topology_.graph(Links::WithoutLateral)
        .links_between(link.owner, link.peer_switch)
        .empty();
}

/// Whether a cable may be idle by chance: it leads to a switch that nobody has set up, or those
/// beside it are faster, have no LID to spare, or are used alone as a rule.
bool PartUsage::has_no_use_for(LinkIndex cable) const {
    const Link& link = fabric_.links()[cable];
    if (link.owner == link.peer_switch ||
        !has_entry_[fabric_.link_index(link.owner, management_port)] ||
        !has_entry_[fabric_.link_index(link.peer_switch, management_port)])
        return true;
    const auto bundle = topology_.graph().links_between(link.owner, link.peer_switch);
    const auto could_share = [&](LinkIndex other) {
        return fabric_.links()[other].gigabits <= link.gigabits &&
               std::max(traffic_[other], traffic_[fabric_.reverse(other)]) > 1;
    };
    return !std::ranges::all_of(bundle, std::bind_front(&PartUsage::is_idle, this)) &&
           (!spreads_ || std::ranges::none_of(bundle, could_share));
}

bool PartUsage::hangs(SwitchIndex at) const {
    const LinkIndex first = fabric_.link_index(at, management_port);
    const auto ports = has_hosts_entry_.begin() + first;
    return fabric_.hosts_on(at) == 0 && !carries_traffic(first) &&
           std::count(ports, ports + std::ssize(fabric_.links_of(at)), true) == 1;
}

std::vector<LinkIndex> PartUsage::find_drained(const std::vector<bool>& suspect) const {
    const std::vector<LinkIndex> cables = cables_between_switches(fabric_);
    const bool uses_lateral_links = std::ranges::any_of(
        cables, [&](LinkIndex cable) { return carries_traffic(cable) && is_lateral(cable); });
    std::set<LinkIndex> parts;
    for (const LinkIndex cable : cables) {
        if (!suspect[cable] || !is_idle(cable) || has_no_use_for(cable) ||
            (is_lateral(cable) && !uses_lateral_links))
            continue;
        const Link& link = fabric_.links()[cable];
        for (const SwitchIndex end : {link.owner, link.peer_switch}) {
            if (hangs(end)) parts.insert(fabric_.link_index(end, management_port));
        }
        if (!has_gaps_ && !hangs(link.owner) && !hangs(link.peer_switch)) parts.insert(cable);
    }
    return {parts.begin(), parts.end()};
}

}  // namespace ibweave
