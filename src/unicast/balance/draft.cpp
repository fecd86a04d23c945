// The two ways to balance routes under one order of the switches.
//
// Idea. Safety and balance are kept apart. The context fixes which steps are allowed, and any
// choice among them is complete and free of credit loops. The phases called here only choose.
//
// Main paths suit a tree in which nearly every leaf lies below every top switch. Elsewhere, as
// under director chassis, many routes cannot join them, and spreading does better in less time.
//
// In a tree, a cable within a level makes a short cut that draws every route it shortens, so such
// cables are first left out. They may also be all that joins two halves of a fabric well, so the
// fabric is sketched with them too. Only the sketches that have a chance are balanced.
//
// Cost. About one step for each table entry on a whole tree; see the phases for the rest.

#include "unicast/balance/draft.hpp"

#include <algorithm>
#include <cmath>

#include "metrics/lower_bound.hpp"
#include "unicast/balance/balancing.hpp"
#include "unicast/balance/further_lids.hpp"
#include "unicast/balance/main_paths.hpp"
#include "unicast/balance/spreading.hpp"
#include "unicast/switch_routes.hpp"

namespace ibweave {

namespace {

constexpr unsigned spreading_passes = 3;

/// With more of the leaves' entries left open than this, main paths gain nothing.
constexpr double most_left_open = 0.15;

/// Balancing hardly ever closes a wider gap in unevenness between two sketches.
constexpr double widest_gap_closed = 1.25;

/// With all descents, a prepared repair has to look at only a few targets.
constexpr double lead_of_all_descents = 1.002;

std::shared_ptr<const UpDownContext> context_by_levels(const Request& request, Links links,
                                                       Descents descents) {
    return std::make_shared<const UpDownContext>(request, request.topology.graph(links),
                                                 request.topology.hierarchy(Order::Tree, links),
                                                 descents);
}

bool leaves_are_equally_full(const UpDownContext& updown) {
    const auto hosts = [](const Target& target) { return target.base_lids.size(); };
    return std::ranges::adjacent_find(updown.targets, std::not_equal_to{}, hosts) ==
           updown.targets.end();
}

/// Judged by one host of each target.
bool are_main_paths_joined(const UpDownContext& updown, const Lfts& lfts) {
    std::ptrdiff_t open = 0;
    std::size_t sampled = 0;
    for (const Target& target : updown.targets) {
        if (target.base_lids.empty()) continue;
        const Lid lid = target.base_lids[sampled++ % target.base_lids.size()];
        open += std::ranges::count(lfts.column(lid), no_port);
    }
    return static_cast<double>(open) <= most_left_open * static_cast<double>(sampled * sampled);
}

std::optional<Draft> sketch_along_main_paths(const Request& request,
                                             const std::shared_ptr<const UpDownContext>& updown) {
    const Workers& workers = request.workers;
    Lfts lfts = route_up_down(request.fabric, request.lids, updown->paths, workers);
    Loads loads = lay_main_paths(*updown, lfts, workers);
    if (!is_quick_to_balance(request) && !are_main_paths_joined(*updown, lfts)) return std::nullopt;
    const bool had_open_entries = route_open_entries(*updown, lfts, loads, workers);
    return Draft{.updown = updown,
                 .lfts = std::move(lfts),
                 .loads = std::move(loads),
                 .has_main_paths = true,
                 .is_regular = !had_open_entries && leaves_are_equally_full(*updown)};
}

/// Where there are no main paths, the leaves have descents of their own, which may be dear.
Draft sketch_with_best_descents(const Request& request, Links links,
                                std::shared_ptr<const UpDownContext> updown) {
    std::vector contexts{std::move(updown)};
    if (contexts.front()->paths.descents() == Descents::All) {
        auto fewer = context_by_levels(request, links, Descents::Needed);
        if (!fewer->has_the_steps_of(*contexts.front())) contexts.push_back(std::move(fewer));
    }
    std::vector<Draft> sketches = draft_side_by_side(
        contexts.size(), request.workers,
        [&](std::size_t index) { return sketch_by_loads(request, contexts[index]); });
    const bool fewer_win =
        lead_of_all_descents * sketches.back().unevenness() < sketches.front().unevenness();
    return std::move(fewer_win ? sketches.back() : sketches.front());
}

Draft sketch_by_levels(const Request& request, Links links, Descents descents) {
    auto updown = context_by_levels(request, links, descents);
    std::optional<Draft> sketch = sketch_along_main_paths(request, updown);
    if (!sketch) sketch = sketch_with_best_descents(request, links, std::move(updown));
    sketch->uses_lateral_links = links == Links::All;
    sketch->follows_levels = true;
    return std::move(*sketch);
}

Draft balanced(Draft draft, const Request& request) {
    if (draft.is_regular && draft.peak() <= request.fabric.host_count()) return draft;
    const double bound = bound_on_peak(request, *draft.updown, draft.peak());
    if (draft.has_main_paths) {
        balance_routes(*draft.updown, draft.lfts, draft.loads, bound, request.workers);
    } else {
        draft.spread_fully(request.workers);
        lower_peak(*draft.updown, draft.lfts, draft.loads, bound);
    }
    return draft;
}

}  // namespace

double Draft::unevenness() const {
    double sum = 0;
    for (LinkIndex link = 0; link < loads.size(); ++link) {
        const double load = loads[link] * double{updown->slowness[link]};
        sum += (load * load) * (load * load);
    }
    return std::sqrt(std::sqrt(sum));
}

void Draft::spread_fully(const Workers& workers) {
    spread_again(*updown, lfts, loads, spreading_passes - passes_made, workers);
    passes_made = spreading_passes;
}

UnicastRouting Draft::finish(const Request& request) && {
    route_further_lids(*updown, request, loads, lfts);
    return {.lfts = std::move(lfts),
            .rank = updown->hierarchy.rank,
            .load = {highest_load(*updown, loads), load_floor(*updown)},
            .uses_lateral_links = uses_lateral_links,
            .descents = updown->paths.descents()};
}

double balancing_steps(const Request& request) {
    return request.fabric.host_count() * static_cast<double>(request.topology.graph().link_count());
}

bool is_quick_to_balance(const Request& request) {
    constexpr double most_steps = 3e5;
    constexpr unsigned most_hosts = 512;
    return request.fabric.host_count() <= most_hosts || balancing_steps(request) <= most_steps;
}

double bound_on_peak(const Request& request, const UpDownContext& updown, double enough) {
    const double of_leaves = least_possible_peak(updown);
    return of_leaves >= enough ? of_leaves : least_peak_load(request, updown.slowness, enough);
}

std::vector<Draft> draft_side_by_side(std::size_t count, const Workers& workers,
                                      const std::function<Draft(std::size_t)>& make) {
    std::vector<std::optional<Draft>> made(count);
    workers.for_each(count, [&](std::size_t index, unsigned) { made[index] = make(index); });
    std::vector<Draft> drafts;
    drafts.reserve(count);
    for (std::optional<Draft>& draft : made) drafts.push_back(std::move(*draft));
    return drafts;
}

Draft draft_by_levels(const Request& request, Descents descents) {
    Draft tree = sketch_by_levels(request, Links::WithoutLateral, descents);
    if (!request.topology.has_lateral_links()) return balanced(std::move(tree), request);
    Draft whole = sketch_by_levels(request, Links::All, descents);
    const auto is_hopeless = [&](const Draft& sketch, const Draft& rival) {
        return !is_quick_to_balance(request) &&
               sketch.unevenness() > widest_gap_closed * rival.unevenness();
    };
    if (is_hopeless(whole, tree)) return balanced(std::move(tree), request);
    if (is_hopeless(tree, whole)) return balanced(std::move(whole), request);
    tree = balanced(std::move(tree), request);
    whole = balanced(std::move(whole), request);
    return std::move(whole.peak() < tree.peak() ? whole : tree);
}

Draft sketch_by_loads(const Request& request, std::shared_ptr<const UpDownContext> updown) {
    Lfts lfts = route_up_down(request.fabric, request.lids, updown->paths, request.workers);
    Loads loads = spread_routes(*updown, lfts, request.workers);
    Draft sketch{.updown = std::move(updown),
                 .lfts = std::move(lfts),
                 .loads = std::move(loads),
                 .uses_lateral_links = true,
                 .passes_made = 1};
    if (is_quick_to_balance(request)) sketch.spread_fully(request.workers);
    return sketch;
}

}  // namespace ibweave
