#include "subnet/balance_advice.hpp"

#include <fmt/core.h>

#include "fabric/link_slowness.hpp"
#include "metrics/balance.hpp"
#include "metrics/lower_bound.hpp"
#include "metrics/quality.hpp"
#include "subnet/succession.hpp"

namespace ibweave {

namespace {

constexpr double far_above_bound = 2;

/// From this many times the load of a host's cable, tables at the bound can differ much in
/// bandwidth.
constexpr double throttling_load = 4;

/// Nothing if it is at least `enough`.
std::optional<double> bound_below(double enough, const Task& task, const Settings& settings) {
    const double bound =
        least_peak_load(task.fabric, link_slowness(task.fabric, settings.ignore_speeds),
                        Workers(settings.threads), enough);
    return bound < enough ? std::optional(bound) : std::nullopt;
}

UnicastRouting route_as_a_rebalance_would(std::span<const UnicastMethod> methods, const Task& task,
                                          Settings settings) {
    settings.replace_unsuited_engine = true;
    Verifier verifier(task.fabric, Workers(settings.threads));
    const Log silence = log_nothing;
    Timings timings;
    Succession succession({task.fabric, task.lids, task.lanes, nullptr, nullptr, verifier, settings,
                           silence, timings});
    return succession.choose(methods, true).routing;
}

}  // namespace

bool advise_rebalance(std::span<const UnicastMethod> methods, const Task& task,
                      const UnicastRouting& routing, bool are_inherited, const Settings& settings,
                      const Log& log) {
    const double peak = routing.strain.peak;
    const bool may_lack_bandwidth =
        are_inherited && peak > throttling_load * task.fabric.host_count();
    if (!may_lack_bandwidth && !bound_below(peak / clearly_more, task, settings)) return false;
    const auto quality_of = [&](const UnicastRouting& some) {
        return measure_quality(task.fabric, task.lids, some.tables, settings.ignore_speeds,
                               Workers(settings.threads));
    };
    const Quality now = quality_of(routing);
    const Quality fresh = quality_of(route_as_a_rebalance_would(methods, task, settings));
    std::string gain;
    if (now.peak_load > clearly_more * fresh.peak_load)
        gain = fmt::format("lower the load on the busiest link from {:.0f} to {:.0f}",
                           now.peak_load, fresh.peak_load);
    else if (fresh.bandwidth > clearly_more * now.bandwidth && !fresh.is_worse_than(now))
        gain = fmt::format("raise the bandwidth of random permutations from {:.3f} to {:.3f}",
                           now.bandwidth, fresh.bandwidth);
    if (!gain.empty())
        log(Severity::Warning, fmt::format("a rebalance would {}, and change most entries", gain));
    return !gain.empty();
}

void warn_if_far_above_bound(const Task& task, double peak, const Settings& settings,
                             const Log& log) {
    // Below this, no link is busier than a host's own cable.
    if (peak <= task.fabric.host_count()) return;
    const std::optional<double> bound = bound_below(peak / far_above_bound, task, settings);
    if (!bound) return;
    log(Severity::Warning,
        fmt::format(
            "the busiest link has a load of {:.0f}, {:.1f} times the lower bound of {:.0f}, "
            "and no clearly better routing was found{}",
            peak, peak / *bound, *bound,
            task.lanes == 1 && !has_mixed_rates(task.fabric) ? "; more lanes may allow one" : ""));
}

}  // namespace ibweave
