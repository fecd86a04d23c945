// What a tree that is still booting will look like.
//
// Idea. A port whose host is switched off looks like one that has none, and a few hosts say little
// about the levels. But in a whole tree the switches farthest from a leaf are the leaves of the
// other subtrees, and the farthest from one of those include the leaves of the first.
//
// A small cluster has as many empty ports for good. But it has hosts on nearly every leaf, and on
// the same few ports of each, or else far too few uplinks ever to be filled.
//
// Cost. Two breadth-first searches, unless a count shows that most hosts are up.

#include "topology/recognise/vacancies.hpp"

#include <algorithm>
#include <set>

#include "support/sequences.hpp"

namespace ibweave {

namespace {

/// So a tree counts as booting while at most a quarter of its hosts run.
constexpr unsigned fewest_vacancies_for_each_host = 3;

/// Leaves with more could never be filled, and belong to a small cluster on large switches.
constexpr std::size_t most_host_ports_for_each_uplink = 4;

bool is_vacant(const Link& link) {
    return !link.is_cabled();
}

std::vector<SwitchIndex> farthest_from(const Fabric& fabric, SwitchIndex start) {
    std::vector<bool> seen(fabric.switch_count());
    seen[start] = true;
    for (std::vector<SwitchIndex> front{start};;) {
        std::vector<SwitchIndex> next;
        for (const SwitchIndex at : front) {
            for (const Link& link : fabric.links_of(at)) {
                if (!link.leads_to_switch() || seen[link.peer_switch]) continue;
                seen[link.peer_switch] = true;
                next.push_back(link.peer_switch);
            }
        }
        if (next.empty()) return front;
        front = std::move(next);
    }
}

std::vector<SwitchIndex> likely_leaves(const Fabric& fabric) {
    SwitchIndex start = 0;
    const auto likelihood = [&](SwitchIndex at) {
        return std::pair(fabric.hosts_on(at),
                         std::ranges::count_if(fabric.links_of(at), is_vacant));
    };
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        if (likelihood(at) > likelihood(start)) start = at;
    }
    std::vector<SwitchIndex> leaves = farthest_from(fabric, start);
    std::ranges::copy(farthest_from(fabric, leaves.front()), std::back_inserter(leaves));
    sort_and_drop_repeats(leaves);
    return leaves;
}

bool are_equal_and_hold_all_hosts(const Fabric& fabric, std::span<const SwitchIndex> leaves) {
    const auto shape = [&](SwitchIndex at) {
        return std::pair(fabric.switches()[at].port_count,
                         std::ranges::count_if(fabric.links_of(at), &Link::leads_to_switch));
    };
    unsigned hosts = 0;
    for (const SwitchIndex leaf : leaves) hosts += fabric.hosts_on(leaf);
    return leaves.size() > 1 && hosts == fabric.host_count() &&
           std::ranges::adjacent_find(leaves, std::not_equal_to{}, shape) == leaves.end();
}

}  // namespace

std::optional<Fabric> with_all_hosts_booted(const Fabric& fabric) {
    const std::size_t fewest_vacancies =
        std::size_t{fewest_vacancies_for_each_host} * fabric.host_count();
    if (std::cmp_less(std::ranges::count_if(fabric.links(), is_vacant), fewest_vacancies))
        return std::nullopt;
    const std::vector<SwitchIndex> leaves = likely_leaves(fabric);
    if (!are_equal_and_hold_all_hosts(fabric, leaves)) return std::nullopt;

    Inventory booted = inventory_of(fabric);
    std::size_t vacancies = 0;
    for (const SwitchIndex leaf : leaves) {
        for (const Link& link : fabric.links_of(leaf)) {
            if (!is_vacant(link)) continue;
            booted.endpoints.push_back({.attached_switch = leaf, .attached_port = link.port});
            ++vacancies;
        }
    }
    if (vacancies == 0 || vacancies < fewest_vacancies) return std::nullopt;
    return Fabric(std::move(booted));
}

bool is_evidently_booting(const Fabric& fabric) {
    const std::vector<SwitchIndex> leaves = likely_leaves(fabric);
    const std::size_t uplinks =
        std::ranges::count_if(fabric.links_of(leaves.front()), &Link::leads_to_switch);
    const std::size_t host_ports = fabric.switches()[leaves.front()].port_count - uplinks;
    if (host_ports > most_host_ports_for_each_uplink * uplinks) return false;
    std::set<Port> ports_in_use;
    for (const Endpoint& host : fabric.endpoints()) {
        if (host.carries_traffic()) ports_in_use.insert(host.attached_port);
    }
    const std::size_t empty_leaves =
        std::ranges::count(leaves, 0U, [&](SwitchIndex at) { return fabric.hosts_on(at); });
    return 4 * empty_leaves > leaves.size() || 4 * ports_in_use.size() >= 3 * host_ports;
}

}  // namespace ibweave
