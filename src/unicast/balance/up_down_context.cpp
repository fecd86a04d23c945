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
    peer = peers_by_link(fabric, graph);
    for (const SwitchIndex at : hierarchy.host_switches)
        targets.push_back({at, base_lids_on(model, at)});
}

UpDownContext::UpDownContext(const UpDownContext& earlier, const LoadModel& later,
                             std::span<const LinkIndex> lost)
    : fabric(later.fabric),
      graph(earlier.graph.without(fabric, lost)),
      hierarchy(earlier.hierarchy),
      paths(earlier.paths),
      targets(earlier.targets),
      peer(earlier.peer),
      slowness(earlier.slowness),
      changed_targets(paths.lose_cables(fabric, graph, owners_of(fabric, lost), later.workers)),
      upstream_lists(fabric.switch_count()) {
    for (const LinkIndex link : lost) peer[link] = no_index;
    // Where rates differ, a loss can move their median.
    if (std::ranges::count(slowness, 1.0F) < std::ssize(slowness))
        slowness = link_slowness(fabric, later.ignore_speeds);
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
