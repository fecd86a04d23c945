// Repairs up*/down* LFTs after the fabric has changed.
//
// Idea. Each installed entry that is no longer an allowed step is replaced, and the loads are
// evened out. When a part has come back, home goes first: the LFTs of a fabric that is whole
// again are thus exactly those it started with, however many faults lay between.
//
// Invariant. As in a fresh routing, every entry is an allowed step under one order of the switches.
//
// Cost. One look at each entry and one count of the loads, both in parallel; a known start saves
// most of both. The rest touches only the destinations concerned.

#include "unicast/repair/repair_context.hpp"

#include <algorithm>

#include "support/sequences.hpp"
#include "tables/path_selection.hpp"
#include "unicast/balance/balancing.hpp"
#include "unicast/balance/route_mover.hpp"
#include "unicast/repair/ceiling.hpp"
#include "unicast/repair/entry_repair.hpp"

namespace ibweave {

namespace {

/// Calls `visit(target, replacement)` for the LIDs whose routes count as load.
template <typename Visit>
void for_each_loaded(const UpDownContext& updown, const Replacements& replacements, Visit visit) {
    for (const Target& target : updown.targets) {
        for (const Replacement& replacement : replacements[target.at]) {
            if (std::ranges::find(target.base_lids, replacement.lid) != target.base_lids.end())
                visit(target, replacement);
        }
    }
}

void settle_loose_entries(const UpDownContext& updown, const Replacements& replacements,
                          double ceiling, Lfts& lfts, Loads& loads) {
    RouteMover mover(updown, lfts, loads);
    mover.keep_idle_entries();
    mover.set_ceiling(ceiling);
    for_each_loaded(
        updown, replacements, [&](const Target& target, const Replacement& replacement) {
            const auto carries_routes = [&](SwitchIndex at) {
                return routes_up_to(updown.fabric, lfts.column(replacement.lid), {}, at) > 0;
            };
            if (std::ranges::none_of(replacement.loose, carries_routes)) return;
            mover.open(target, replacement.lid);
            mover.reconsider_only(replacement.loose);
        });
}

}  // namespace

RepairContext::RepairContext(Request asked, const UnicastState& previous, Order ordering)
    : request(std::move(asked)),
      state(previous),
      order(ordering),
      installed(state.installed, request.fabric),
      home(state.home_routes(), request.fabric),
      graph(request.topology.graph(links())),
      hierarchy(request.topology.hierarchy(order, links())),
      path_selection(select_by_separation(request.fabric, hierarchy.host_switches)),
      all_switches(indices(request.fabric.switch_count())) {}

/// A fault can change the positions of the leaves, so a repair takes them in an order that holds.
UpDownContext RepairContext::updown_under(const Ranks& rank, Descents descents) const {
    UpDownContext updown(request, graph, {hierarchy.depth, rank, hierarchy.host_switches},
                         descents);
    std::ranges::sort(updown.targets, {}, &Target::at);
    return updown;
}

UnicastRouting RepairContext::repair(const UpDownContext& updown, Reach reach,
                                     std::optional<KnownStart> known) const {
    const Workers& workers = request.workers;
    const bool home_first = reach != Reach::None && installed.change().better();
    const SnapshotView& first = home_first ? home : installed;
    const SnapshotView& second = home_first ? installed : home;
    Lfts lfts = known ? std::move(known->copy) : first.lfts_for(request.lids, workers);

    const auto suspects = [&](SwitchIndex target) -> std::span<const SwitchIndex> {
        const bool has_its_old_steps =
            known && !std::ranges::binary_search(updown.changed_targets, target);
        return has_its_old_steps ? known->cable_ends : all_switches;
    };
    const Replacements replacements = repair_entries(
        updown, request.lids, {installed, state.home ? &second : nullptr}, suspects, lfts, workers);

    Loads loads = known ? std::move(known->loads) : count_loads(updown, lfts, workers);
    if (known) {
        for_each_loaded(updown, replacements, [&](const Target&, const Replacement& replacement) {
            move_loads(request, known->installed.column(replacement.lid),
                       lfts.column(replacement.lid), replacement.replaced, loads);
        });
    }

    const double ceiling = repair_ceiling(*this, {highest_load(updown, loads), load_floor(updown)});
    settle_loose_entries(updown, replacements, ceiling, lfts, loads);
    if (reach == Reach::Overloads) relieve_links(updown, lfts, loads, ceiling);
    if (reach == Reach::Any) rebalance_routes(updown, lfts, loads, workers);
    return {.lfts = std::move(lfts),
            .rank = updown.hierarchy.rank,
            .path_selection = path_selection,
            .load = {highest_load(updown, loads), load_floor(updown)},
            .uses_lateral_links = state.uses_lateral_links,
            .descents = updown.paths.descents()};
}

}  // namespace ibweave
