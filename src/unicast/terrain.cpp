#include "unicast/terrain.hpp"

#include <algorithm>
#include <numeric>

#include "fabric/link_slowness.hpp"

namespace ibweave {

namespace {

/// A counting sort of the switches no farther from `target` than the farthest host.
std::vector<SwitchIndex> upstream_of(const Terrain& terrain, SwitchIndex target) {
    const Approach approach = terrain.paths.approach(target);
    unsigned farthest = 0;
    for (const SwitchIndex source : terrain.hierarchy.host_switches) {
        farthest = std::max(farthest, approach.distance(source));
    }
    const auto matters = [&](SwitchIndex at) {
        return at != target &&
               approach.distance(at) < farthest + (terrain.fabric.hosts_on(at) > 0 ? 1 : 0);
    };
    std::vector<std::uint32_t> start(farthest + 2);
    for (SwitchIndex at = 0; at < terrain.graph.switch_count(); ++at) {
        if (matters(at)) ++start[approach.distance(at) + 1];
    }
    std::partial_sum(start.begin(), start.end(), start.begin());
    std::vector<SwitchIndex> sorted(start.back());
    for (SwitchIndex at = 0; at < terrain.graph.switch_count(); ++at) {
        if (matters(at)) sorted[start[approach.distance(at)]++] = at;
    }
    return sorted;
}

std::vector<Lid> base_lids_on(const Fabric& fabric, const LidMap& lids, SwitchIndex at) {
    std::vector<Lid> found;
    for (EndpointIndex endpoint = fabric.management_endpoint(at);
         endpoint < fabric.end_of_endpoints(at); ++endpoint) {
        if (fabric.endpoints()[endpoint].carries_traffic() && lids.block(endpoint).size > 0)
            found.push_back(lids.block(endpoint).base);
    }
    return found;
}

}  // namespace

Terrain::Terrain(const Fabric& routed, const LidMap& lids, SwitchGraph cables, Hierarchy levels,
                 bool ignore_speeds, const Workers& workers, Descents descents)
    : fabric(routed),
      graph(std::move(cables)),
      hierarchy(std::move(levels)),
      paths(fabric, graph, hierarchy.rank, workers, descents),
      slowness(link_slowness(fabric, ignore_speeds)),
      upstream_lists(fabric.switch_count()) {
    peer.reserve(fabric.link_count());
    for (const Link& link : fabric.links()) peer.push_back(link.peer_switch);
    for (const SwitchIndex at : hierarchy.host_switches)
        targets.push_back({at, base_lids_on(fabric, lids, at)});
}

Terrain::Terrain(Terrain&& earlier, const Fabric& later, std::span<const SwitchIndex> bereft,
                 bool ignore_speeds, const Workers& workers)
    : fabric(later),
      graph(earlier.graph.remainder_in(later)),
      hierarchy(std::move(earlier.hierarchy)),
      paths(std::move(earlier.paths)),
      targets(std::move(earlier.targets)),
      peer(std::move(earlier.peer)),
      slowness(link_slowness(fabric, ignore_speeds)),
      upset(paths.lose_cables(fabric, graph, bereft, workers)),
      upstream_lists(std::move(earlier.upstream_lists)) {
    std::ranges::transform(fabric.links(), peer.begin(), &Link::peer_switch);
    for (const SwitchIndex target : upset) upstream_lists[target].clear();
}

std::span<const SwitchIndex> Terrain::upstream(const Target& target) const {
    std::vector<SwitchIndex>& list = upstream_lists[target.at];
    if (list.empty()) list = upstream_of(*this, target.at);
    return list;
}

}  // namespace ibweave
