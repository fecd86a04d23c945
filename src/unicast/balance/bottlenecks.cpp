#include "unicast/balance/bottlenecks.hpp"

#include <algorithm>
#include <random>

namespace ibweave {

namespace {

/// The load from which a link throttles its flows whatever else they meet.
double load_of_a_bottleneck(const UpDownContext& updown, const Loads& loads) {
    constexpr double times_the_usual = 4;
    std::vector<double> used;
    for (const Hop& hop : updown.hops) {
        if (loads[hop.link] > 0) used.push_back(loads[hop.link] * double{hop.slowness});
    }
    used.push_back(0);
    const auto median = used.begin() + std::ssize(used) / 2;
    std::ranges::nth_element(used, median);
    return times_the_usual * std::max<double>(*median, updown.fabric.host_count());
}

}  // namespace

bool throttles_some_routes(const UpDownContext& updown, const Lfts& lfts, const Loads& loads) {
    constexpr int routes_sampled = 1000;
    constexpr int fewest_of_each_kind = 100;
    std::vector<std::pair<SwitchIndex, Lid>> hosts;
    for (const Target& target : updown.targets) {
        for (const Lid lid : target.base_lids) hosts.emplace_back(target.at, lid);
    }
    if (hosts.empty()) return false;
    const double bottleneck = load_of_a_bottleneck(updown, loads);
    std::mt19937 random;
    int throttled = 0;
    for (int route = 0; route < routes_sampled; ++route) {
        SwitchIndex at = hosts[random() % hosts.size()].first;
        const auto [last, lid] = hosts[random() % hosts.size()];
        while (at != last) {
            const LinkIndex link = updown.fabric.link_index(at, lfts.column(lid)[at]);
            if (loads[link] * double{updown.slowness[link]} > bottleneck) break;
            at = updown.peer[link];
        }
        throttled += at != last ? 1 : 0;
    }
    return std::min(throttled, routes_sampled - throttled) >= fewest_of_each_kind;
}

}  // namespace ibweave
