#include "plan/balance_advice.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "fabric/link_slowness.hpp"
#include "metrics/lower_bound.hpp"
#include "metrics/multicast_load.hpp"
#include "metrics/quality.hpp"

#include "unicast/dor/dimension_order.hpp"

namespace ibweave {

namespace {

/// The bound may be out of reach, so only a load of this many times the bound is worth a warning.
constexpr double far_above_bound = 2;

/// From this many times the load of a host's cable, LFTs at the bound can differ much in bandwidth.
constexpr double throttling_load = 4;

/// After new switches have come. A fabric that is switched on in waves is then still idle, so a
/// rebalance costs little.
constexpr double gain_worth_a_rebalance_after_growth = 1.025;

/// Nothing if it is at least `enough`.
std::optional<double> bound_below(double enough, const LoadModel& model) {
    const double bound =
        least_peak_load(model, link_slowness(model.fabric, model.ignore_speeds), enough);
    return bound < enough ? std::optional(bound) : std::nullopt;
}

// A rebalance is advised if it would take both this share and this many groups off the busiest
// link. Trees that grow member by member are a group or two above the best anyway.
constexpr double share_worth_a_rebalance = 0.1;
constexpr double groups_worth_a_rebalance = 3;

/// The engine's own, for the usable fabric.
Lfts fresh_lfts(const Sweep& sweep, const Algorithms& algorithms, const std::stop_token& stop) {
    const Scene& scene = sweep.scene();
    Intent intent{.settings = scene.settings, .stop = stop};
    intent.settings.replace_unsuited_engine = true;
    intent.settings.jobs = nullptr;
    const Survey usable({scene.fabric, &scene.request.fabric}, scene.request.topology);
    return plan({}, {usable, scene.request.lids}, intent, algorithms).sweep->lfts().own->lfts;
}

/// Returns whether it has warned. LFTs near the bound are spared the fresh routing, unless they
/// `are_inherited` from another process, which may have been an earlier release, or the fabric has
/// grown.
bool advise_rebalance(const Request& request, const ProvenLfts& lfts, bool are_inherited,
                      const std::function<Lfts()>& route_afresh, const Log& log) {
    const UnicastRouting& routing = *lfts.own;
    const double peak = routing.load.peak;
    const bool may_lack_bandwidth =
        lfts.has_grown || (are_inherited && peak > throttling_load * request.fabric.host_count());
    if (!may_lack_bandwidth && !bound_below(peak / clearly_more, request)) return false;

    const Quality now = measure_quality(request, routing.lfts);
    const Quality fresh = measure_quality(request, route_afresh());
    const double gain_due = lfts.has_grown ? gain_worth_a_rebalance_after_growth : clearly_more;
    std::string gain;
    if (now.peak_load > clearly_more * fresh.peak_load)
        gain = fmt::format("lower the load on the busiest link from {:.0f} to {:.0f}",
                           now.peak_load, fresh.peak_load);
    else if (fresh.bandwidth > gain_due * now.bandwidth && !fresh.is_worse_than(now))
        gain = fmt::format("raise the bandwidth of random permutations from {:.3f} to {:.3f}",
                           now.bandwidth, fresh.bandwidth);
    if (!gain.empty())
        log(Notice::RebalanceAdvised,
            fmt::format("a rebalance would {}, and change most entries", gain));
    return !gain.empty();
}

void warn_if_far_above_bound(const Request& request, double peak, const Log& log) {
    // Below this, no link is busier than a host's own cable.
    if (peak <= request.fabric.host_count()) return;
    const std::optional<double> bound = bound_below(peak / far_above_bound, request);
    if (!bound) return;
    const bool vls_may_help = request.vls == 1 && !has_mixed_rates(request.fabric);
    log(Notice::FarAboveBound,
        fmt::format(
            "the busiest link has a load of {:.0f}, {:.1f} times the lower bound of {:.0f}, "
            "and no clearly better routing was found{}",
            peak, peak / *bound, *bound, vls_may_help ? "; more VLs may allow one" : ""));
}

/// For routes in dimension order on too few VLs to keep their SLs if a switch is lost.
void warn_if_sls_are_at_risk(const UnicastRouting& routing, const Log& log) {
    if (!routing.embedding || routing.vls.count == 1) return;
    const unsigned needed = vls_with_missing_switches(routing.embedding->grid);
    if (routing.vls.count >= needed) return;
    log(Notice::SlsAtRisk,
        fmt::format("on {} VLs the loss of a switch changes the SLs of paths, which running jobs "
                    "cannot follow; {} VLs would keep them",
                    routing.vls.count, needed));
}

void advise_on_lfts(const Review& review, const Request& request,
                    const std::function<Lfts()>& afresh, const Log& log) {
    const auto [is_first, has_changed, awaits_hosts] = review.occasion;
    const ProvenLfts& lfts = review.sweep->lfts();
    const PeakLoad load = lfts.own->load;
    const bool is_new = is_first || !lfts.repaired;
    if (is_new) warn_if_sls_are_at_risk(*lfts.own, log);
    if (!load.is_known() || awaits_hosts) return;
    if (!is_new && !lfts.has_grown && (!has_changed || load.peak <= request.fabric.host_count()))
        return;
    if (lfts.repaired && advise_rebalance(request, lfts, is_first, afresh, log)) return;
    if (is_new) warn_if_far_above_bound(request, load.peak, log);
}

void advise_on_trees(const MulticastRouter::Context& context, std::span<const Group> groups,
                     const Mfts& mfts) {
    if (groups.empty()) return;
    std::map<std::uint32_t, Group> served_groups;
    for (const Group& group : groups)
        served_groups.emplace(static_cast<std::uint32_t>(served_groups.size()), group);
    const MulticastLoad load =
        measure_multicast(context.model.fabric, mfts, served_groups, context.model.ignore_speeds);
    const double lightest = std::ranges::min_element(groups, {}, &Group::weight)->weight;
    const double goal = load.highest_load - std::max(share_worth_a_rebalance * load.highest_load,
                                                     groups_worth_a_rebalance * lightest);
    if (load.load_bound > goal) return;
    const double fresh = MulticastRouter::peak_if_balanced(context, groups);
    if (fresh > goal) return;
    context.log(
        Notice::MulticastRebalanceAdvised,
        fmt::format("a rebalance would lower the multicast load on the busiest link from {:.4g} to "
                    "{:.4g}, and packets may be lost while the trees move",
                    load.highest_load, fresh));
}

}  // namespace

void advise(const Review& review, const Algorithms& algorithms, const Log& log,
            const std::stop_token& stop) {
    Request request = review.sweep->scene().request;
    request.workers = Workers(request.workers.count(), stop);
    request.workers.stop_if_cancelled();
    const ProvenLfts& lfts = review.sweep->lfts();
    advise_on_lfts(
        review, request, [&] { return fresh_lfts(*review.sweep, algorithms, stop); }, log);
    advise_on_trees({request, *lfts.own, lfts.proof, algorithms.tree_builders, log}, review.groups,
                    review.trees);
}

}  // namespace ibweave
