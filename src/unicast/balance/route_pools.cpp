// Chooses the hosts whose LIDs share their routes.
//
// Idea. The routes to the hosts of a pool should differ, so they arrive from different switches
// where they can. All leaves pool the same planes: two flows that are split over their LIDs then
// meet on all their paths or on none, and a flow goes at the pace of its worst path. The hosts of a
// shift also trade their planes alike on every leaf, which keeps it free of contention.
//
// Cost. One walk of the routes to each host, in parallel over the leaves.

#include "unicast/balance/route_pools.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "unicast/balance/loads.hpp"
#include "unicast/balance/main_paths.hpp"

namespace ibweave {

namespace {

/// How most routes to a host get to its switch.
struct Arrival {
    unsigned round = 0;  ///< The hosts before it that are reached from the same switch.
    std::uint32_t plane = 0;
    SwitchIndex from = no_index;
    Lid lid = no_lid;
    std::int32_t routes = 0;

    auto operator<=>(const Arrival&) const = default;
};

std::vector<Arrival> list_arrivals(const UpDownContext& updown, const Target& target,
                                   std::span<const std::uint32_t> planes, const Lfts& lfts) {
    UpstreamOrder order(updown);
    std::vector<std::int32_t> flow(lfts.switch_count());
    std::vector<Arrival> arrivals;
    for (const Lid lid : target.base_lids) {
        trace_flow(updown, order.of(target), lfts.column(lid), flow);
        Arrival arrival{.lid = lid};
        for (const Bundle& bundle : updown.graph.neighbours(target.at)) {
            const SwitchIndex from = bundle.peer;
            if (flow[from] > arrival.routes &&
                updown.peers_of(from)[number(lfts.entry(from, lid))] == target.at)
                arrival = {0, planes[from], from, lid, flow[from]};
        }
        arrivals.push_back(arrival);
    }
    return arrivals;
}

/// Of the hosts that are reached from one switch, those with the most routes that way come first.
void sort_into_rounds(std::vector<Arrival>& arrivals) {
    std::ranges::stable_sort(arrivals, std::greater{}, &Arrival::routes);
    std::map<SwitchIndex, unsigned> seen;
    for (Arrival& arrival : arrivals) arrival.round = seen[arrival.from]++;
    std::ranges::stable_sort(arrivals, {}, [](const Arrival& arrival) {
        return std::tuple(arrival.round, arrival.plane, arrival.from);
    });
}

using Pooled = std::vector<std::vector<Arrival>>;

/// Each joins the last of the pools that have the fewest hosts reached from its switch.
void share_out(std::span<const Arrival> rest, Pooled& pools) {
    for (const Arrival& arrival : rest) {
        std::ranges::min_element(pools.rbegin(), pools.rend(), {}, [&](const auto& pool) {
            return std::ranges::count(pool, arrival.from, &Arrival::from);
        })->push_back(arrival);
    }
}

/// A round that is long enough is cut up alone, so that the next starts from the first plane again.
/// Its last pool takes what is left over.
Pooled cut_into_pools(std::span<const Arrival> arrivals, std::size_t size) {
    if (arrivals.size() < size) return {{arrivals.begin(), arrivals.end()}};
    Pooled pools;
    while (arrivals.size() >= size) {
        std::size_t end = size;
        while (end < arrivals.size() && arrivals[end].round == arrivals[size - 1].round) ++end;
        while (end > 0) {
            const std::size_t taken = end < 2 * size ? end : size;
            pools.emplace_back(arrivals.begin(), arrivals.first(taken).end());
            arrivals = arrivals.subspan(taken);
            end -= taken;
        }
    }
    share_out(arrivals, pools);
    return pools;
}

}  // namespace

std::vector<std::vector<RoutePool>> form_pools(const UpDownContext& updown, const LidMap& lids,
                                               const Lfts& lfts, const Workers& workers) {
    const unsigned size = 1U << lids.lmc();
    const std::vector<std::uint32_t> planes = name_planes(updown);
    std::vector<std::vector<RoutePool>> pools(updown.targets.size());
    workers.for_each(pools.size(), [&](std::size_t position, unsigned) {
        std::vector<Arrival> arrivals =
            list_arrivals(updown, updown.targets[position], planes, lfts);
        std::erase_if(arrivals, [&](const Arrival& arrival) {
            return lids.block(lids.owner(arrival.lid)).size < size;
        });
        if (arrivals.empty()) return;
        sort_into_rounds(arrivals);
        for (const auto& pooled : cut_into_pools(arrivals, size)) {
            RoutePool& pool = pools[position].emplace_back();
            for (const Arrival& arrival : pooled) pool.push_back(arrival.lid);
        }
    });
    return pools;
}

}  // namespace ibweave
