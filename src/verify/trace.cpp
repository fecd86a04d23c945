#include "verify/trace.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ibweave {

Route trace_route(const Fabric& fabric, const LidMap& lids, const Lfts& lfts, SwitchIndex from,
                  Lid lid) {
    Route route;
    const auto end = [&](Route::Ending ending) {
        route.ending = ending;
        return route;
    };
    std::vector<bool> seen(fabric.switch_count());
    for (SwitchIndex at = from;; at = fabric.links()[route.links.back()].peer_switch) {
        route.last_switch = at;
        if (seen[at]) return end(Route::Ending::Loop);
        seen[at] = true;
        const Port port = lfts.entry(at, lid);
        if (port == no_port) return end(Route::Ending::NoEntry);
        const Link& link = fabric.link_at(at, port);
        if (!link.is_cabled()) return end(Route::Ending::DeadPort);
        route.links.push_back(fabric.link_index(at, port));
        if (link.leads_to_switch()) continue;
        return end(link.peer_endpoint == lids.owner(lid) ? Route::Ending::Arrived
                                                         : Route::Ending::WrongPort);
    }
}

bool all_hosts_reach_each_other(const Fabric& fabric, const LidMap& lids, const Lfts& lfts) {
    for (const EndpointIndex host : hosts_of(fabric)) {
        if (lids.block(host).size == 0) return false;
        for (SwitchIndex from = 0; from < fabric.switch_count(); ++from) {
            if (fabric.hosts_on(from) > 0 &&
                trace_route(fabric, lids, lfts, from, lids.block(host).base).ending !=
                    Route::Ending::Arrived)
                return false;
        }
    }
    return true;
}

std::string describe_ending(const Fabric& fabric, const Route& route) {
    const std::string last = switch_name(fabric, route.last_switch);
    const auto reached = [&] {
        return endpoint_name(fabric, fabric.links()[route.links.back()].peer_endpoint);
    };
    switch (route.ending) {
        case Route::Ending::NoEntry:
            return fmt::format("is dropped by {}, which has no entry for it", last);
        case Route::Ending::DeadPort:
            return fmt::format("is dropped by {}, whose entry is a port with no cable", last);
        case Route::Ending::WrongPort:
            return fmt::format("is handed by {} to {}, which does not have that LID", last,
                               reached());
        case Route::Ending::Loop:
            return fmt::format("comes back to {} and circles for ever", last);
        case Route::Ending::Arrived:
            break;
    }
    return "arrives at " + reached();
}

std::vector<Copy> trace_tree(const Fabric& fabric, const MulticastTree& tree,
                             EndpointIndex sender) {
    std::vector<Copy> copies;
    std::vector<Copy> pending;
    std::vector<bool> seen(fabric.switch_count());
    const auto enter = [&](SwitchIndex at, Port ingress, unsigned depth) {
        seen[at] = true;
        const auto first = std::ranges::lower_bound(tree, SwitchPort{at, management_port});
        for (auto output = std::ranges::upper_bound(tree, SwitchPort{at, no_port});
             output != first;) {
            const Port port = (--output)->port;
            if (port == ingress || number(port) > fabric.switches()[at].port_count) continue;
            pending.push_back({fabric.link_index(at, port), depth});
        }
    };
    enter(fabric.endpoints()[sender].attached_switch, fabric.endpoints()[sender].attached_port, 0);
    while (!pending.empty()) {
        Copy& copy = copies.emplace_back(pending.back());
        pending.pop_back();
        const Link& link = fabric.links()[copy.link];
        if (!link.leads_to_switch()) continue;
        copy.repeat = seen[link.peer_switch];
        if (!copy.repeat) enter(link.peer_switch, link.peer_port, copy.depth + 1);
    }
    return copies;
}

}  // namespace ibweave
