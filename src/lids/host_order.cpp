// Keeps each pair of hosts on its LID while others go and come.
//
// Idea. Positions belong to switch ports. The first order has one for each port on which a host is
// to be expected, and a host that goes leaves its own empty. A host on any other port is a
// newcomer. By separation it joins the end, and the order grows by whole blocks of LIDs, so that
// the pairs which wrap round keep their offsets. In an m-port n-tree it takes an empty position
// beside its nearest neighbour.
//
// Invariant. No host that has a position is moved, unless the tree itself has become another. If it
// has only become wider, each keeps its rank on its leaf, which in two levels decides the LID.
//
// Cost. A look-up for each position. A newcomer to a tree takes two passes over the hosts.

#include "lids/host_order.hpp"

#include <algorithm>
#include <set>

#include "lids/host_slots.hpp"
#include "support/sequences.hpp"
#include "topology/recognise/vacancies.hpp"
#include "topology/topology.hpp"

namespace ibweave {

namespace {

std::vector<SwitchIndex> switches_by_position(const Fabric& fabric,
                                              const PathSelection& selection) {
    std::vector<SwitchIndex> switches(selection.host_count, no_index);
    for (const EndpointIndex host : hosts_of(fabric)) {
        if (selection.position[host] != no_index)
            switches[selection.position[host]] = fabric.endpoints()[host].attached_switch;
    }
    std::erase(switches, no_index);
    switches.erase(std::unique(switches.begin(), switches.end()), switches.end());
    return switches;
}

std::vector<HostPlace> places_to_expect(const Fabric& fabric, const PathSelection& selection,
                                        const Workers& workers) {
    const std::optional<Fabric> booted = with_all_hosts_booted(fabric);
    const std::vector<SwitchPort> ports =
        booted && is_evidently_booting(fabric)
            ? ports_by_position(*booted, Topology(*booted, workers).hierarchy().host_switches)
            : ports_by_position(fabric, switches_by_position(fabric, selection));
    std::vector<HostPlace> places;
    places.reserve(ports.size());
    for (const auto [at, port] : ports) places.emplace_back(fabric.switches()[at].guid, port);
    return places;
}

void append_new_places(std::span<const HostPlace> expected, unsigned block,
                       std::vector<HostPlace>& places) {
    const std::set<HostPlace> known(places.begin(), places.end());
    std::size_t size = places.size();
    while (!places.empty() && places.back() == unknown_place) places.pop_back();
    std::ranges::copy_if(expected, std::back_inserter(places),
                         [&](const HostPlace& place) { return !known.contains(place); });
    while (size < places.size()) size += block;
    places.resize(size, unknown_place);
}

std::vector<EndpointIndex> newcomers(const Fabric& fabric, const PathSelection& kept) {
    std::vector<EndpointIndex> hosts = hosts_of(fabric);
    std::erase_if(hosts, [&](EndpointIndex host) { return kept.position[host] != no_index; });
    return hosts;
}

/// The positions of a subtree, which has `size` of them.
struct PositionRange {
    unsigned first = 0;
    unsigned size = 0;
};

/// Where `kept` has the smallest subtree that the host shares, by `fresh`, with one that is placed.
PositionRange nearest_subtree(const PathSelection& fresh, const PathSelection& kept,
                              EndpointIndex host) {
    const unsigned largest = fresh.host_count / (2 * fresh.arity);
    for (unsigned size = fresh.arity; size > 1 && size <= largest; size *= fresh.arity) {
        for (EndpointIndex other = 0; other < kept.position.size(); ++other) {
            if (kept.position[other] != no_index &&
                fresh.position[other] / size == fresh.position[host] / size)
                return {kept.position[other] / size * size, size};
        }
    }
    return {0, fresh.host_count};
}

/// In a branch of that subtree which has no host, and if possible has never had one. no_index if
/// all have some.
unsigned empty_position(const PathSelection& fresh, const PathSelection& kept, EndpointIndex host) {
    const auto [first, size] = nearest_subtree(fresh, kept, host);
    const unsigned branch = size / (size == fresh.host_count ? 2 * fresh.arity : fresh.arity);
    std::set<unsigned> taken;
    for (const std::uint32_t position : kept.position) taken.insert(position / branch);
    const unsigned own = fresh.position[host] % size;
    unsigned found = no_index;
    for (unsigned step = 0; step < size; step += branch) {
        const unsigned position = first + (own + step) % size;
        if (taken.contains(position / branch)) continue;
        if (kept.places[position] == unknown_place) return position;
        if (found == no_index) found = position;
    }
    return found;
}

/// Each position keeps its digits in the larger arity of `fresh`, if that has as many levels.
HostOrder widened(const HostOrder& order, const PathSelection& fresh) {
    const unsigned arity = fresh.arity;
    std::size_t size = std::size_t{2} * arity;
    std::vector<unsigned> positions = indices(std::size_t{2} * order.arity);
    while (order.arity > 1 && positions.size() < order.places.size()) {
        size *= arity;
        for (const unsigned subtree : std::exchange(positions, {})) {
            for (unsigned digit = 0; digit < order.arity; ++digit)
                positions.push_back(subtree * arity + digit);
        }
    }
    if (size != fresh.host_count) return order;
    HostOrder wider{order.rule, arity, std::vector(size, unknown_place)};
    for (std::size_t old = 0; old < order.places.size(); ++old)
        wider.places[positions[old]] = order.places[old];
    return wider;
}

PathSelection keep_tree_order(const Fabric& fabric, PathSelection fresh, PathSelection kept) {
    if (kept.arity != fresh.arity || kept.host_count != fresh.host_count) return fresh;
    for (const EndpointIndex host : newcomers(fabric, kept)) {
        const unsigned position = empty_position(fresh, kept, host);
        if (position == no_index) return fresh;
        kept.position[host] = position;
        kept.places[position] = place_of(fabric, host);
    }
    return kept;
}

}  // namespace

PathSelection keep_host_order(const Fabric& fabric, unsigned lmc, PathSelection selection,
                              const std::optional<HostOrder>& earlier, const Workers& workers) {
    const bool is_a_tree = selection.rule == PathSelection::Rule::SubtreeRank;
    if (selection.position.empty() || (!is_a_tree && lmc == 0)) return selection;
    if (!earlier || earlier->rule != selection.rule) {
        return is_a_tree ? std::move(selection)
                         : select_in_order(
                               fabric, {.places = places_to_expect(fabric, selection, workers)});
    }
    const bool is_wider = is_a_tree && selection.arity > earlier->arity;
    PathSelection kept =
        select_in_order(fabric, is_wider ? widened(*earlier, selection) : *earlier);
    if (is_a_tree) return keep_tree_order(fabric, std::move(selection), std::move(kept));
    if (newcomers(fabric, kept).empty()) return kept;
    append_new_places(places_to_expect(fabric, selection, workers), 1U << lmc, kept.places);
    return select_in_order(fabric, {.places = std::move(kept.places)});
}

}  // namespace ibweave
