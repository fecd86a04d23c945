// The engine of last resort. It runs when another has produced faulty tables, so it takes none of
// their code for paths, and it is short enough to be checked by eye.
//
// Idea. Switches are ranked by breadth-first search from the switch with the most hosts. In a tree
// that is a leaf, which keeps every top switch in use. For each target, a switch that can reach it
// by steps down alone does so, and any other goes up. Each switch spreads the LIDs over its equally
// short choices by counting.
//
// Invariant. A step down leads only to a switch that also goes down, so no route turns up again.
//
// Cost. Two passes over the links for each switch, and one over its choices for each entry.

#include "unicast/registry.hpp"

#include <algorithm>

#include "support/sequences.hpp"
#include "tables/path_selection.hpp"

namespace ibweave {

namespace {

std::vector<SwitchIndex> breadth_first_order(const Fabric& fabric) {
    SwitchIndex first = 0;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        if (fabric.hosts_on(at) > fabric.hosts_on(first)) first = at;
    }
    std::vector<SwitchIndex> order{first};
    std::vector<bool> seen(fabric.switch_count());
    seen[first] = true;
    for (std::size_t next = 0; next < order.size(); ++next) {
        for (const Link& link : fabric.links_of(order[next])) {
            if (!link.leads_to_switch() || seen[link.peer_switch]) continue;
            seen[link.peer_switch] = true;
            order.push_back(link.peer_switch);
        }
    }
    return order;
}

/// By switch: the ports on its shortest way to `target`.
std::vector<std::vector<Port>> ways_to(const Fabric& fabric, std::span<const SwitchIndex> order,
                                       std::span<const std::uint32_t> rank, SwitchIndex target) {
    std::vector<std::vector<Port>> ways(order.size());
    std::vector<std::uint32_t> distance(order.size(), no_index);
    distance[target] = 0;
    const auto settle = [&](SwitchIndex at, auto may_enter) {
        if (distance[at] != no_index) return;
        for (const Link& link : fabric.links_of(at)) {
            if (!link.leads_to_switch() || !may_enter(rank[link.peer_switch], rank[at])) continue;
            if (distance[link.peer_switch] >= distance[at]) continue;
            if (distance[link.peer_switch] + 1 < distance[at]) ways[at].clear();
            distance[at] = distance[link.peer_switch] + 1;
            ways[at].push_back(link.port);
        }
    };
    for (auto at = order.rbegin(); at != order.rend(); ++at) settle(*at, std::greater{});
    for (const SwitchIndex at : order) settle(at, std::less{});
    return ways;
}

UnicastRouting route_plain(const Fabric& fabric, const LidMap& lids) {
    const std::vector<SwitchIndex> order = breadth_first_order(fabric);
    UnicastRouting routing{.lfts = {fabric.switch_count(), lids.highest()},
                           .rank = inverse_permutation(order),
                           .path_selection = select_by_separation(fabric, order)};
    std::vector<unsigned> uses(fabric.link_count());
    for (SwitchIndex target = 0; target < fabric.switch_count(); ++target) {
        const auto ways = ways_to(fabric, order, routing.rank, target);
        const auto least_used = [&](SwitchIndex at) {
            const Port port = std::ranges::min(
                ways[at], {}, [&](Port way) { return uses[fabric.link_index(at, way)]; });
            ++uses[fabric.link_index(at, port)];
            return port;
        };
        for (const Link& exit : fabric.links_of(target)) {
            if (!exit.leads_to_endpoint()) continue;
            const LidBlock block = lids.block(exit.peer_endpoint);
            for (unsigned offset = 0; offset < block.size; ++offset) {
                const std::span<Port> column = routing.lfts.column(block.base + offset);
                for (const SwitchIndex at : order)
                    column[at] = at == target ? exit.port : least_used(at);
            }
        }
    }
    return routing;
}

class PlainEngine : public Engine {
public:
    PlainEngine() : Engine({.name = "plain", .fallback = ""}) {}

    UnicastRouting route(const Request& request) const override {
        return route_plain(request.fabric, request.lids);
    }
    Suitability suitability(const Request& /*request*/,
                            const UnicastState* /*state*/) const override {
        return {true};
    }
};

}  // namespace

const Engine& plain_engine() {
    static const PlainEngine engine;
    return engine;
}

}  // namespace ibweave
