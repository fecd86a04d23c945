// Decides whether a tree's slower links should get fewer routes.
//
// Idea. Loads that follow the rates suit an all-to-all. But a leaf of a full tree has an uplink for
// each host, so what a slow link is spared has to share a fast one, and two flows on a fast link
// get less than one on a link of over half its rate. So the tree is also drafted as if all links
// were alike. That draft wins if random permutations get more bandwidth, and shifts no less.
//
// Invariant. The winner's loads are weighed against the true rates.
//
// Cost. A second draft, if more than a few links differ from the rest.

#include "unicast/balance/mixed_rates.hpp"

#include <algorithm>
#include <cmath>

#include "metrics/traffic.hpp"

namespace ibweave {

namespace {

/// Fewer carry too few flows to change the bandwidth, and are always spared.
constexpr double least_share_of_unusual_links = 0.02;

/// The bandwidth must grow by this power of the growth of the peak: 1.4% for twice the peak.
constexpr double weight_of_the_peak = 0.02;

/// No bandwidth makes up for a link that is this much busier, as a very slow one would be.
constexpr double most_growth_of_the_peak = 3;

bool has_many_unusual_links(const UpDownContext& updown) {
    const auto unusual =
        std::ranges::count_if(updown.hops, [](const Hop& hop) { return hop.slowness != 1; });
    return static_cast<double>(unusual) >
           least_share_of_unusual_links * static_cast<double>(updown.hops.size());
}

bool is_better(const Draft& even, const Draft& weighed, const Request& request) {
    if (even.peak() >= most_growth_of_the_peak * weighed.peak()) return false;
    const auto merit = [&](const Draft& draft) {
        return sample_bandwidth(request, draft.lfts) / std::pow(draft.peak(), weight_of_the_peak);
    };
    const auto shift_load = [&](const Draft& draft) {
        return sample_shift_load(request, draft.lfts, even.updown->hierarchy.host_switches);
    };
    return merit(even) > merit(weighed) && shift_load(even) <= shift_load(weighed);
}

}  // namespace

Draft unless_better_without_rates(Draft weighed, const Request& request) {
    if (!has_many_unusual_links(*weighed.updown)) return weighed;
    Request without_rates = request;
    without_rates.ignore_speeds = true;
    Draft even = draft_by_levels(without_rates);
    even.updown = std::make_shared<const UpDownContext>(
        request, even.updown->graph, even.updown->hierarchy, even.updown->paths.descents());
    return is_better(even, weighed, request) ? std::move(even) : std::move(weighed);
}

}  // namespace ibweave
