#include "opensm/chaos/promises.hpp"

#include <algorithm>

namespace ibweave::testing {

namespace {

/// Sends data through the tables, over the links that are `active`.
struct DataPlane {
    explicit DataPlane(const Hardware& real) : hardware(real) {}

    bool carries(SwitchPort out) const {
        return fabric.link_at(out.owner, out.port).is_cabled() &&
               active[fabric.link_index(out.owner, out.port)];
    }

    /// The entries that a packet meets, until it arrives or is lost.
    std::vector<SwitchPort> route(EndpointIndex source, EndpointIndex destination) const {
        std::vector<SwitchPort> route;
        for (SwitchIndex at = fabric.endpoints()[source].attached_switch;
             at != no_index && route.size() < fabric.switch_count();) {
            const SwitchPort out{at, tables.lfts.entry(at, hardware.lid_of(destination))};
            route.push_back(out);
            at = carries(out) ? fabric.link_at(at, out.port).peer_switch : no_index;
        }
        return route;
    }

    bool delivers(EndpointIndex source, EndpointIndex destination) const {
        const SwitchPort last = route(source, destination).back();
        return active[fabric.link_to(source)] && carries(last) &&
               fabric.link_at(last.owner, last.port).peer_endpoint == destination;
    }

    std::string describe_route(EndpointIndex source, EndpointIndex destination) const {
        std::string text = fmt::format(
            "{}{} to {} (LID {}) by", fabric.endpoints()[source].description,
            active[fabric.link_to(source)] ? "" : " (not Active)",
            fabric.endpoints()[destination].description, number(hardware.lid_of(destination)));
        for (const SwitchPort out : route(source, destination))
            text += fmt::format(" {}:{}{}", fabric.switches()[out.owner].description,
                                number(out.port), carries(out) ? "" : " (not Active)");
        return text;
    }

    /// The links that a packet takes which comes in by `in`.
    void flood(const MulticastTree& tree, SwitchPort in, std::set<LinkIndex>& taken) const {
        for (const SwitchPort out : tree) {
            if (out.owner != in.owner || out == in || !carries(out)) continue;
            const Link& link = fabric.link_at(out.owner, out.port);
            if (taken.insert(fabric.link_index(out.owner, out.port)).second &&
                link.leads_to_switch())
                flood(tree, {link.peer_switch, link.peer_port}, taken);
        }
    }

    /// For each host that the tree reaches from a member, one entry.
    std::size_t count_deliveries(const MulticastTree& tree) const {
        std::size_t count = 0;
        for (const SwitchPort member : tree) {
            if (!fabric.leads_to_host(fabric.link_at(member.owner, member.port)) ||
                !carries(member))
                continue;
            std::set<LinkIndex> taken;
            flood(tree, member, taken);
            count += std::ranges::count_if(
                taken, [&](LinkIndex link) { return fabric.leads_to_host(fabric.links()[link]); });
        }
        return count;
    }

    const Hardware& hardware;
    const Fabric& fabric = hardware.fabric();
    Installed tables = hardware.tables();
    std::vector<bool> active = hardware.active();
};

template <typename Predicate>
std::optional<std::string> describe_pairs(const DataPlane& data, Predicate is_wanted) {
    const std::vector<EndpointIndex> hosts = hosts_of(data.fabric);
    std::size_t count = 0;
    std::string first;
    for (const EndpointIndex source : hosts) {
        for (const EndpointIndex destination : hosts) {
            if (source != destination && is_wanted(source, destination) && count++ == 0)
                first = data.describe_route(source, destination);
        }
    }
    if (count == 0) return std::nullopt;
    return fmt::format("{} host pairs, such as {}", count, first);
}

}  // namespace

std::set<SwitchIndex> reach_from(const Hardware& hardware, SwitchIndex start,
                                 const std::set<SwitchIndex>& avoided) {
    std::set<SwitchIndex> reached;
    for (std::vector<SwitchIndex> next{start}; !next.empty();) {
        const SwitchIndex at = next.back();
        next.pop_back();
        if (avoided.contains(at) || !reached.insert(at).second) continue;
        for (const Link& link : hardware.fabric().links_of(at)) {
            if (link.leads_to_switch() &&
                hardware.plugged()[hardware.fabric().link_index(at, link.port)])
                next.push_back(link.peer_switch);
        }
    }
    return reached;
}

std::optional<std::string> find_unserved_pairs(const Hardware& hardware,
                                               const std::set<SwitchIndex>& working) {
    const Fabric& fabric = hardware.fabric();
    std::set<SwitchIndex> others;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        if (!working.contains(at)) others.insert(at);
    }
    std::map<EndpointIndex, SwitchIndex> islands;  // Each is named by its first switch.
    for (const EndpointIndex host : hosts_of(fabric)) {
        const SwitchIndex leaf = fabric.endpoints()[host].attached_switch;
        if (working.contains(leaf) && hardware.plugged()[fabric.link_to(host)])
            islands[host] = *reach_from(hardware, leaf, others).begin();
    }
    const DataPlane data(hardware);
    return describe_pairs(data, [&](EndpointIndex source, EndpointIndex destination) {
        return islands.contains(source) && islands.contains(destination) &&
               islands[source] == islands[destination] && !data.delivers(source, destination);
    });
}

std::optional<std::string> find_loss_without(const Hardware& hardware,
                                             std::span<const LinkIndex> cables) {
    const DataPlane now(hardware);
    DataPlane pulled(hardware);
    for (const LinkIndex cable : cables)
        pulled.active[cable] = pulled.active[hardware.fabric().reverse(cable)] = false;
    for (const auto& [lid, tree] : now.tables.mfts) {
        if (pulled.count_deliveries(tree) != now.count_deliveries(tree))
            return fmt::format("the tree of group {:#x}", number(lid));
    }
    return describe_pairs(now, [&](EndpointIndex source, EndpointIndex destination) {
        return now.delivers(source, destination) && !pulled.delivers(source, destination);
    });
}

}  // namespace ibweave::testing
