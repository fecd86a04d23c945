#include "subnet/balance_advice.hpp"

#include <fmt/core.h>

#include "fabric/link_slowness.hpp"
#include "metrics/lower_bound.hpp"
#include "metrics/quality.hpp"

namespace ibweave {

namespace {

constexpr double far_above_bound = 2;

/// From this many times the load of a host's cable, LFTs at the bound can differ much in bandwidth.
constexpr double throttling_load = 4;

/// Nothing if it is at least `enough`.
std::optional<double> bound_below(double enough, const LoadModel& model) {
    const double bound =
        least_peak_load(model, link_slowness(model.fabric, model.ignore_speeds), enough);
    return bound < enough ? std::optional(bound) : std::nullopt;
}

}  // namespace

bool advise_rebalance(const Request& request, const UnicastRouting& routing, bool are_inherited,
                      const std::function<Lfts()>& route_afresh, const Log& log) {
    const double peak = routing.load.peak;
    const bool may_lack_bandwidth =
        are_inherited && peak > throttling_load * request.demand.host_count();
    if (!may_lack_bandwidth && !bound_below(peak / clearly_more, request)) return false;

    const Quality now = measure_quality(request, routing.lfts);
    const Quality fresh = measure_quality(request, route_afresh());
    std::string gain;
    if (now.peak_load > clearly_more * fresh.peak_load)
        gain = fmt::format("lower the load on the busiest link from {:.0f} to {:.0f}",
                           now.peak_load, fresh.peak_load);
    else if (fresh.bandwidth > clearly_more * now.bandwidth && !fresh.is_worse_than(now))
        gain = fmt::format("raise the bandwidth of random permutations from {:.3f} to {:.3f}",
                           now.bandwidth, fresh.bandwidth);
    if (!gain.empty())
        log(Notice::RebalanceAdvised,
            fmt::format("a rebalance would {}, and change most entries", gain));
    return !gain.empty();
}

void warn_if_far_above_bound(const Request& request, double peak, const Log& log) {
    // Below this, no link is busier than a host's own cable.
    if (peak <= request.demand.host_count()) return;
    const std::optional<double> bound = bound_below(peak / far_above_bound, request);
    if (!bound) return;
    const bool vls_may_help = request.vls == 1 && !has_mixed_rates(request.fabric);
    log(Notice::FarAboveBound,
        fmt::format(
            "the busiest link has a load of {:.0f}, {:.1f} times the lower bound of {:.0f}, "
            "and no clearly better routing was found{}",
            peak, peak / *bound, *bound, vls_may_help ? "; more VLs may allow one" : ""));
}

}  // namespace ibweave
