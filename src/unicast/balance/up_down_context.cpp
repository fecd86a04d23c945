#include "unicast/balance/up_down_context.hpp"

#include <algorithm>
#include <numeric>

#include "fabric/link_slowness.hpp"

namespace ibweave {

namespace {

/// A counting sort of the switches no farther from `target` than the farthest host.
std::vector<SwitchIndex> upstream_of(const UpDownContext& updown, SwitchIndex target) {
    const AllowedSteps allowed = updown.paths.allowed(target);
    unsigned farthest = 0;
    for (const SwitchIndex source : updown.hierarchy.host_switches)
        farthest = std::max(farthest, allowed.distance(source));
    const auto matters = [&](SwitchIndex at) {
        return at != target &&
               allowed.distance(at) < farthest + (updown.fabric.hosts_on(at) > 0 ? 1 : 0);
    };
    std::vector<std::uint32_t> start(farthest + 2);
    for (SwitchIndex at = 0; at < updown.graph.switch_count(); ++at) {
        if (matters(at)) ++start[allowed.distance(at) + 1];
    }
    std::partial_sum(start.begin(), start.end(), start.begin());
    std::vector<SwitchIndex> sorted(start.back());
    for (SwitchIndex at = 0; at < updown.graph.switch_count(); ++at) {
        if (matters(at)) sorted[start[allowed.distance(at)]++] = at;
    }
    return sorted;
}

std::vector<Lid> base_lids_on(const LoadModel& model, SwitchIndex at) {
    const auto& [fabric, lids, ignore_speeds, workers] = model;
    std::vector<Lid> found;
    for (EndpointIndex endpoint = fabric.management_endpoint(at);
         endpoint < fabric.end_of_endpoints(at); ++endpoint) {
        if (fabric.endpoints()[endpoint].carries_traffic() && lids.block(endpoint).size > 0)
            found.push_back(lids.block(endpoint).base);
    }
    return found;
}

void list_hops(UpDownContext& updown) {
    const Ranks& rank = updown.hierarchy.rank;
    updown.hops.reserve(updown.graph.link_count());
    updown.first_hop = {0};
    for (SwitchIndex at = 0; at < updown.graph.switch_count(); ++at) {
        for (const Bundle& bundle : updown.graph.neighbours(at)) {
            for (const LinkIndex link : updown.graph.links(bundle))
                updown.hops.push_back(
                    {link, static_cast<std::uint16_t>(at), static_cast<std::uint16_t>(bundle.peer),
                     updown.slowness[link],
                     static_cast<Port>(link - updown.fabric.link_index(at, management_port)),
                     static_cast<std::uint8_t>(rank[bundle.peer] < rank[at] ? 1 : 0)});
        }
        updown.first_hop.push_back(static_cast<std::uint32_t>(updown.hops.size()));
    }
}

}  // namespace

UpDownContext::UpDownContext(const LoadModel& model, SwitchGraph cables, Hierarchy levels,
                             Descents descents)
    : fabric(model.fabric),
      graph(std::move(cables)),
      hierarchy(std::move(levels)),
      paths(fabric, graph, hierarchy.rank, model.workers, descents),
      slowness(link_slowness(fabric, model.ignore_speeds)),
      upstream_lists(fabric.switch_count()) {
    list_hops(*this);
    peer.reserve(fabric.link_count());
    for (const Link& link : fabric.links()) peer.push_back(link.peer_switch);
    for (const SwitchIndex at : hierarchy.host_switches)
        targets.push_back({at, base_lids_on(model, at)});
}

UpDownContext::UpDownContext(UpDownContext&& earlier, const LoadModel& later,
                             std::span<const SwitchIndex> cable_ends)
    : fabric(later.fabric),
      graph(earlier.graph.remainder_in(fabric)),
      hierarchy(std::move(earlier.hierarchy)),
      paths(std::move(earlier.paths)),
      targets(std::move(earlier.targets)),
      peer(std::move(earlier.peer)),
      slowness(link_slowness(fabric, later.ignore_speeds)),
      changed_targets(paths.lose_cables(fabric, graph, cable_ends, later.workers)),
      upstream_lists(std::move(earlier.upstream_lists)) {
    list_hops(*this);
    std::ranges::transform(fabric.links(), peer.begin(), &Link::peer_switch);
    for (const SwitchIndex target : changed_targets) upstream_lists[target].clear();
}

std::span<const SwitchIndex> UpstreamOrder::of(const Target& target) {
    constexpr SwitchIndex most_switches_for_all_lists = 4096;
    if (updown_.graph.switch_count() > most_switches_for_all_lists) {
        if (std::exchange(last_target_, target.at) != target.at)
            last_list_ = upstream_of(updown_, target.at);
        return last_list_;
    }
    std::vector<SwitchIndex>& list = updown_.upstream_lists[target.at];
    if (list.empty()) list = upstream_of(updown_, target.at);
    return list;
}

}  // namespace ibweave
