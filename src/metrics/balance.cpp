#include "metrics/balance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "fabric/link_slowness.hpp"
#include "metrics/lower_bound.hpp"
#include "topology/host_distances.hpp"

namespace ibweave {

namespace {

struct alignas(cache_line) Tally {
    std::vector<std::uint64_t> routes_on_link;
    unsigned most_hops = 0;
};

void tally_routes_to(const LoadModel& model, std::span<const SwitchIndex> sources,
                     std::span<const SwitchIndex> peer, std::span<const Port> column,
                     SwitchIndex target, Tally& tally) {
    for (const SwitchIndex source : sources) {
        const unsigned routes = model.demand.hosts_on(source);
        unsigned hops = 0;
        for (SwitchIndex at = source; at != target; ++hops) {
            const LinkIndex link = model.fabric.link_index(at, column[at]);
            tally.routes_on_link[link] += routes;
            at = peer[link];
        }
        tally.most_hops = std::max(tally.most_hops, hops);
    }
}

Tally tally_routes(const LoadModel& model, const Lfts& lfts) {
    const Fabric& fabric = model.fabric;
    const std::vector<SwitchIndex> sources = switches_with_hosts(fabric);
    std::vector<SwitchIndex> peer(fabric.link_count());
    std::ranges::transform(fabric.links(), peer.begin(), &Link::peer_switch);

    Tally total{std::vector<std::uint64_t>(fabric.link_count())};
    std::vector<Tally> tallies(model.workers.count(), total);
    model.workers.for_each(fabric.endpoint_count(), [&](std::size_t index, unsigned worker) {
        const auto host = static_cast<EndpointIndex>(index);
        const Lid lid = model.lids.block(host).base;
        if (!model.demand.includes(host) || lid == no_lid) return;
        tally_routes_to(model, sources, peer, lfts.column(lid),
                        fabric.endpoints()[host].attached_switch, tallies[worker]);
    });
    for (const Tally& tally : tallies) {
        std::ranges::transform(total.routes_on_link, tally.routes_on_link,
                               total.routes_on_link.begin(), std::plus{});
        total.most_hops = std::max(total.most_hops, tally.most_hops);
    }
    return total;
}

bool leaves_its_switch(const Link& link) {
    return link.leads_to_switch() && link.peer_switch != link.owner;
}

bool most_cables_are_faster(const Fabric& fabric, SwitchIndex at, float gigabits) {
    int faster_less_others = 0;
    for (const Link& link : fabric.links_of(at)) {
        if (leaves_its_switch(link)) faster_less_others += link.gigabits > gigabits ? 1 : -1;
    }
    return faster_less_others >= 0;
}

}  // namespace

Balance measure_balance(const LoadModel& model, const Lfts& lfts) {
    constexpr double rounding_error = 1e-6;
    const auto& [fabric, lids, demand, ignore_speeds, workers] = model;
    const std::vector<float> slowness = link_slowness(fabric, ignore_speeds);
    const std::vector<float> all_alike = link_slowness(fabric, true);
    const bool weighs_rates = slowness != all_alike;
    const double least_routes = least_peak_load(model, all_alike);
    Tally tally = tally_routes(model, lfts);
    Balance balance{
        .routes_on_link = std::move(tally.routes_on_link),
        .lower_bound = static_cast<std::uint64_t>(std::ceil(least_routes - rounding_error)),
        .load_lower_bound = weighs_rates ? least_peak_load(model, slowness) : least_routes,
        .most_hops = tally.most_hops};
    double hops = 0;
    double highest = 0;
    for (LinkIndex link = 0; link < fabric.link_count(); ++link) {
        if (balance.routes_on_link[link] == 0) continue;
        balance.most_routes = std::max(balance.most_routes, balance.routes_on_link[link]);
        const auto routes = static_cast<double>(balance.routes_on_link[link]);
        hops += routes;
        const double weighted = ignore_speeds ? routes : routes / fabric.links()[link].gigabits;
        if (weighted <= highest) continue;
        highest = weighted;
        balance.busiest_link = link;
    }
    if (const LinkIndex busiest = balance.busiest_link; busiest != no_index)
        balance.highest_load =
            static_cast<double>(balance.routes_on_link[busiest]) * slowness[busiest];
    if (hops > 0) balance.mean_hops = hops / demand.host_count() / (demand.host_count() - 1);
    return balance;
}

double measure_peak_load(const LoadModel& model, const Lfts& lfts) {
    const std::vector<float> slowness = link_slowness(model.fabric, model.ignore_speeds);
    const Tally tally = tally_routes(model, lfts);
    double peak = 0;
    for (LinkIndex link = 0; link < slowness.size(); ++link)
        peak = std::max(peak, static_cast<double>(tally.routes_on_link[link]) * slowness[link]);
    return peak;
}

std::optional<float> reference_gigabits(const Fabric& fabric, bool ignore_speeds) {
    const auto has_rate = [](const Link& link) {
        return link.leads_to_switch() && link.rate.known();
    };
    if (ignore_speeds || std::ranges::none_of(fabric.links(), has_rate)) return std::nullopt;
    return median_gigabits(fabric);
}

std::vector<LinkIndex> find_slow_links(const Fabric& fabric) {
    std::vector<LinkIndex> slow;
    for (LinkIndex index = 0; index < fabric.link_count(); ++index) {
        const Link& link = fabric.links()[index];
        if (link.leads_to_switch() && link.owner < link.peer_switch &&
            most_cables_are_faster(fabric, link.owner, link.gigabits) &&
            most_cables_are_faster(fabric, link.peer_switch, link.gigabits)) {
            slow.push_back(index);
        }
    }
    return slow;
}

std::optional<std::string> unknown_rates_warning(const Fabric& fabric) {
    std::vector<LinkIndex> unknown;
    for (LinkIndex index = 0; index < fabric.link_count(); ++index) {
        const Link& link = fabric.links()[index];
        if (link.leads_to_switch() && !link.rate.known()) unknown.push_back(index);
    }
    if (unknown.empty()) return std::nullopt;
    return fmt::format(
        "cables of unknown rate are taken to be as fast as those around them: {}, the first at {}",
        unknown.size() / 2, link_name(fabric, unknown.front()));
}

}  // namespace ibweave
