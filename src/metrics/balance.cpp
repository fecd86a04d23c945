#include "metrics/balance.hpp"

#include <algorithm>
#include <cmath>

#include "fabric/link_slowness.hpp"
#include "metrics/lower_bound.hpp"
#include "topology/host_distances.hpp"

namespace ibweave {

namespace {

/// Counts the routes to one LID after another. Each switch that they pass is visited twice.
class alignas(cache_line) Tally {
public:
    explicit Tally(const Fabric& fabric)
        : routes_on_link(fabric.link_count()), visits_(fabric.switch_count()) {}

    void add(const LoadModel& model, std::span<const SwitchIndex> sources,
             std::span<const SwitchIndex> peer, std::span<const Port> column, SwitchIndex target) {
        visits_[target] = {.turn = ++turn_};
        nearest_first_.clear();
        for (const SwitchIndex source : sources) {
            const std::size_t known = nearest_first_.size();
            SwitchIndex at = source;
            for (; visits_[at].turn != turn_; at = peer[visits_[at].link]) {
                visits_[at] = {turn_, model.fabric.link_index(at, column[at])};
                nearest_first_.push_back(at);
            }
            const auto walked = std::span(nearest_first_).subspan(known);
            std::ranges::reverse(walked);
            for (const SwitchIndex next : walked)
                visits_[next].hops = visits_[std::exchange(at, next)].hops + 1;
            visits_[source].routes = model.fabric.hosts_on(source);
            most_hops = std::max(most_hops, visits_[source].hops);
        }
        for (auto at = nearest_first_.rbegin(); at != nearest_first_.rend(); ++at) {
            const Visit& visit = visits_[*at];
            routes_on_link[visit.link] += visit.routes;
            visits_[peer[visit.link]].routes += visit.routes;
        }
    }

    std::vector<std::uint64_t> routes_on_link;
    unsigned most_hops = 0;

private:
    struct Visit {
        std::uint32_t turn = 0;  ///< The rest holds while this equals `turn_`.
        LinkIndex link = no_index;
        unsigned hops = 0;
        unsigned routes = 0;
    };

    std::vector<Visit> visits_;  ///< By switch.
    std::vector<SwitchIndex> nearest_first_;
    std::uint32_t turn_ = 0;
};

Tally tally_routes(const LoadModel& model, const Lfts& lfts) {
    const Fabric& fabric = model.fabric;
    const std::vector<SwitchIndex> sources = switches_with_hosts(fabric);
    std::vector<SwitchIndex> peer(fabric.link_count());
    std::ranges::transform(fabric.links(), peer.begin(), &Link::peer_switch);

    Tally total(fabric);
    std::vector<Tally> tallies(model.workers.count(), total);
    model.workers.for_each(fabric.endpoint_count(), [&](std::size_t index, unsigned worker) {
        const auto host = static_cast<EndpointIndex>(index);
        const Lid lid = model.lids.block(host).base;
        if (!model.fabric.endpoints()[host].carries_traffic() || lid == no_lid) return;
        tallies[worker].add(model, sources, peer, lfts.column(lid),
                            fabric.endpoints()[host].attached_switch);
    });
    for (const Tally& tally : tallies) {
        std::ranges::transform(total.routes_on_link, tally.routes_on_link,
                               total.routes_on_link.begin(), std::plus{});
        total.most_hops = std::max(total.most_hops, tally.most_hops);
    }
    return total;
}

}  // namespace

Balance measure_balance(const LoadModel& model, const Lfts& lfts) {
    Tally tally = tally_routes(model, lfts);
    Balance balance = balance_of(model, std::move(tally.routes_on_link));
    balance.most_hops = tally.most_hops;
    add_lower_bounds(model, balance);
    return balance;
}

std::vector<std::uint64_t> count_routes_on_links(const LoadModel& model, const Lfts& lfts) {
    return tally_routes(model, lfts).routes_on_link;
}

void add_lower_bounds(const LoadModel& model, Balance& balance) {
    constexpr double rounding_error = 1e-6;
    const std::vector<float> slowness = link_slowness(model.fabric, model.ignore_speeds);
    const std::vector<float> all_alike = link_slowness(model.fabric, true);
    const double least_routes = least_peak_load(model, all_alike);
    balance.lower_bound = static_cast<std::uint64_t>(std::ceil(least_routes - rounding_error));
    balance.load_lower_bound =
        slowness != all_alike ? least_peak_load(model, slowness) : least_routes;
}

Balance balance_of(const LoadModel& model, std::vector<std::uint64_t> routes_on_link) {
    const auto& [fabric, lids, ignore_speeds, workers] = model;
    const std::vector<float> slowness = link_slowness(fabric, ignore_speeds);
    Balance balance{.routes_on_link = std::move(routes_on_link)};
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
    if (hops > 0) balance.mean_hops = hops / fabric.host_count() / (fabric.host_count() - 1);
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

}  // namespace ibweave
