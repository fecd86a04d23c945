#include "fabric/fabric.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "support/disjoint_sets.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

bool comes_first(const Switch& one, const Switch& other) {
    const int by_name = strverscmp(one.description.c_str(), other.description.c_str());
    return by_name != 0 ? by_name < 0 : one.guid < other.guid;
}

void sort_switches(Inventory& inventory) {
    const std::vector order =
        sorted_indices(inventory.switches.size(), comes_first,
                       [&](SwitchIndex at) -> const Switch& { return inventory.switches[at]; });
    const std::vector<SwitchIndex> new_index = inverse_permutation(order);
    std::vector<Switch> sorted;
    sorted.reserve(order.size());
    for (const SwitchIndex at : order) sorted.push_back(std::move(inventory.switches[at]));
    inventory.switches = std::move(sorted);
    for (Endpoint& endpoint : inventory.endpoints)
        endpoint.attached_switch = new_index.at(endpoint.attached_switch);
    for (Cable& cable : inventory.cables) {
        cable.one_end.owner = new_index.at(cable.one_end.owner);
        cable.other_end.owner = new_index.at(cable.other_end.owner);
    }
}

Endpoint port_zero(const Switch& owner, SwitchIndex index) {
    return {.kind = EndpointKind::Management,
            .guid = owner.port_guid,
            .node_guid = owner.guid,
            .node_port = management_port,
            .description = owner.description,
            .attached_switch = index,
            .attached_port = management_port,
            .lid = owner.lid,
            .lmc = owner.lmc};
}

/// The median of the known rates between switches, or `otherwise` if there is none.
float typical_gigabits(std::span<const Link> links, float otherwise) {
    std::vector<float> known;
    for (const Link& link : links) {
        if (link.leads_to_switch() && link.rate.known()) known.push_back(link.gigabits);
    }
    if (known.empty()) return otherwise;
    const auto middle = known.begin() + std::ssize(known) / 2;
    std::ranges::nth_element(known, middle);
    return *middle;
}

}  // namespace

Fabric::Fabric(Inventory inventory) {
    if (inventory.switches.size() > most_switches) {
        throw RoutingError("the subnet has {} switches, and the limit is {}",
                           inventory.switches.size(), most_switches);
    }
    sort_switches(inventory);
    Nodes nodes{std::move(inventory.switches)};
    switches_ = nodes.switches;
    lay_out_links(inventory.cables);
    nodes.endpoints = attach_endpoints(std::move(inventory.endpoints));
    endpoints_ = nodes.endpoints;
    estimate_unknown_rates();
    nodes.switch_by_guid = GuidIndex(nodes.switches);
    nodes.endpoint_by_guid = GuidIndex(nodes.endpoints);
    nodes_ = std::make_shared<const Nodes>(std::move(nodes));
}

Fabric Fabric::without_cables(std::span<const LinkIndex> cables) const {
    Fabric rest = *this;
    for (const LinkIndex cable : cables) {
        for (const LinkIndex end : {cable, reverse(cable)})
            rest.links_[end] = {.owner = links_[end].owner, .port = links_[end].port};
    }
    if (has_unknown_rates_) rest.estimate_unknown_rates();
    return rest;
}

bool Fabric::has_unknown_peer(SwitchPort place) const {
    return std::ranges::count(switches_[place.owner].ports_without_peer, place.port) > 0;
}

Link& Fabric::free_link(SwitchPort place) {
    const bool exists = number(place.port) <= switches_[place.owner].port_count;
    Link* link = exists ? &links_[link_index(place.owner, place.port)] : nullptr;
    if (link == nullptr || link->is_cabled()) {
        throw std::invalid_argument(fmt::format("port {} of {} {}", number(place.port),
                                                switch_name(*this, place.owner),
                                                exists ? "has two cables" : "does not exist"));
    }
    return *link;
}

void Fabric::lay_out_links(std::span<const Cable> cables) {
    first_link_.push_back(0);
    for (const Switch& owner : switches_) {
        if (owner.port_count > number(last_port))
            throw std::invalid_argument(to_string(owner.guid) + " has more than 254 ports");
        first_link_.push_back(first_link_.back() + owner.port_count + 1);
    }
    links_.reserve(first_link_.back());
    for (SwitchIndex owner = 0; owner < switch_count(); ++owner) {
        for (unsigned port = 0; port <= switches_[owner].port_count; ++port) {
            links_.push_back({.owner = owner, .port = static_cast<Port>(port)});
        }
    }
    const auto plug = [&](SwitchPort near, SwitchPort far, Rate rate) {
        Link& link = free_link(near);
        link.peer_switch = far.owner;
        link.peer_port = far.port;
        link.rate = rate;
        link.gigabits = rate.gigabits();
    };
    for (const Cable& cable : cables) {
        plug(cable.one_end, cable.other_end, cable.rate);
        plug(cable.other_end, cable.one_end, cable.rate);
    }
}

std::vector<Endpoint> Fabric::attach_endpoints(std::vector<Endpoint> endpoints) {
    endpoints.reserve(endpoints.size() + switch_count());
    for (SwitchIndex owner = 0; owner < switch_count(); ++owner)
        endpoints.push_back(port_zero(switches_[owner], owner));
    for (EndpointIndex at = 0; at < endpoints.size(); ++at) {
        Link& link = free_link({endpoints[at].attached_switch, endpoints[at].attached_port});
        link.peer_endpoint = at;
        link.peer_port = endpoints[at].node_port;
        link.rate = endpoints[at].rate;
        link.gigabits = link.rate.gigabits();
    }
    // The links are in canonical order, so reading the endpoints off them sorts those too.
    std::vector<Endpoint> sorted;
    sorted.reserve(endpoints.size());
    hosts_on_.assign(switch_count(), 0);
    for (Link& link : links_) {
        if (!link.leads_to_endpoint()) continue;
        const auto place = static_cast<EndpointIndex>(sorted.size());
        if (link.port == management_port) first_endpoint_.push_back(place);
        sorted.push_back(std::move(endpoints[std::exchange(link.peer_endpoint, place)]));
        if (sorted.back().carries_traffic()) ++hosts_on_[link.owner];
    }
    first_endpoint_.push_back(static_cast<EndpointIndex>(sorted.size()));
    host_count_ = std::reduce(hosts_on_.begin(), hosts_on_.end());
    return sorted;
}

void Fabric::estimate_unknown_rates() {
    const auto unknown = [](const Link& link) {
        return link.is_cabled() && link.port != management_port && !link.rate.known();
    };
    has_unknown_rates_ = std::ranges::any_of(links_, unknown);
    if (!has_unknown_rates_) return;
    std::vector<float> typical;
    typical.reserve(switch_count());
    const float overall = typical_gigabits(links_, 1);
    for (SwitchIndex owner = 0; owner < switch_count(); ++owner)
        typical.push_back(typical_gigabits(links_of(owner), overall));
    for (Link& link : links_) {
        if (!unknown(link)) continue;
        link.gigabits = typical[link.owner];
        if (link.leads_to_switch())
            link.gigabits = std::min(link.gigabits, typical[link.peer_switch]);
    }
}

Inventory inventory_of(const Fabric& fabric) {
    Inventory inventory{{fabric.switches().begin(), fabric.switches().end()}};
    for (const Endpoint& endpoint : fabric.endpoints()) {
        if (endpoint.kind != EndpointKind::Management) inventory.endpoints.push_back(endpoint);
    }
    for (const Link& link : fabric.links()) {
        const Cable cable{{link.owner, link.port}, {link.peer_switch, link.peer_port}, link.rate};
        if (link.leads_to_switch() && cable.one_end < cable.other_end)
            inventory.cables.push_back(cable);
    }
    return inventory;
}

Fabric piece_around(Fabric fabric, Guid guid) {
    DisjointSets pieces(fabric.switch_count());
    SwitchIndex count = fabric.switch_count();
    for (const Link& link : fabric.links()) {
        if (link.leads_to_switch() && pieces.join(link.owner, link.peer_switch)) --count;
        if (count == 1) return fabric;
    }
    for (Inventory& piece : split_into_subnets(inventory_of(fabric))) {
        if (piece.has_guid(guid)) return Fabric(std::move(piece));
    }
    throw std::invalid_argument("no piece of the fabric has " + to_string(guid));
}

std::vector<LinkIndex> cables_between_switches(const Fabric& fabric) {
    std::vector<LinkIndex> cables;
    for (LinkIndex link = 0; link < fabric.link_count(); ++link) {
        if (fabric.links()[link].leads_to_switch() && link < fabric.reverse(link))
            cables.push_back(link);
    }
    return cables;
}

std::vector<SwitchIndex> owners_of(const Fabric& fabric, std::span<const LinkIndex> links) {
    std::vector<SwitchIndex> owners;
    for (const LinkIndex link : links) owners.push_back(fabric.links()[link].owner);
    sort_and_drop_repeats(owners);
    return owners;
}

std::vector<EndpointIndex> hosts_of(const Fabric& fabric) {
    std::vector<EndpointIndex> hosts;
    for (EndpointIndex port = 0; port < fabric.endpoint_count(); ++port) {
        if (fabric.endpoints()[port].carries_traffic()) hosts.push_back(port);
    }
    return hosts;
}

std::vector<EndpointIndex> hosts_by_name(const Fabric& fabric) {
    std::vector<EndpointIndex> hosts = hosts_of(fabric);
    const auto name = [&](EndpointIndex host) {
        return fabric.endpoints()[host].description.c_str();
    };
    std::ranges::stable_sort(
        hosts, [](const char* one, const char* other) { return strverscmp(one, other) < 0; }, name);
    return hosts;
}

std::string switch_name(const Fabric& fabric, SwitchIndex index) {
    const Switch& named = fabric.switches()[index];
    return fmt::format("{} ({})", quote(named.description), to_string(named.guid));
}

std::string endpoint_name(const Fabric& fabric, EndpointIndex index) {
    const Endpoint& named = fabric.endpoints()[index];
    return fmt::format("{} ({})", quote(named.description), to_string(named.guid));
}

std::string link_name(const Fabric& fabric, LinkIndex index) {
    const Link& link = fabric.links()[index];
    return fmt::format("{} port {}", switch_name(fabric, link.owner), number(link.port));
}

std::string cable_name(const Fabric& fabric, LinkIndex link) {
    if (fabric.links()[link].leads_to_switch())
        return link_name(fabric, link) + " to " + link_name(fabric, fabric.reverse(link));
    return endpoint_name(fabric, fabric.links()[link].peer_endpoint) + " on " +
           link_name(fabric, link);
}

std::string part_name(const Fabric& fabric, LinkIndex link) {
    const Link& part = fabric.links()[link];
    return part.port == management_port ? "switch " + switch_name(fabric, part.owner)
                                        : "cable " + cable_name(fabric, link);
}

}  // namespace ibweave
