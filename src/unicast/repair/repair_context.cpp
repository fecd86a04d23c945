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
#include "topology/recognise/classification.hpp"
#include "unicast/balance/balancing.hpp"
#include "unicast/balance/relief.hpp"
#include "unicast/repair/ceiling.hpp"
#include "unicast/repair/offset_repair.hpp"

namespace ibweave {

namespace {

/// A known start has lost cables. With the cables of home, the routes are to be those of home.
OffsetMoves offset_moves(const RepairContext& context, Reach reach, bool is_known) {
    if (reach != Reach::None)
        return is_known || context.home.change().any() ? OffsetMoves::Freely
                                                       : OffsetMoves::ForNewHosts;
    return is_known || context.installed.change().any() ? OffsetMoves::Never
                                                        : OffsetMoves::ForNewHosts;
}

}  // namespace

Loads KnownStart::loads_after(const LoadModel& model, unsigned offset,
                              const TargetedReplacements& replaced, const Lfts& lfts) const {
    Loads after = loads[offset];
    for (const auto& [target, some] : replaced)
        move_loads(model, installed.column(some->lid), lfts.column(some->lid), some->replaced,
                   after);
    return after;
}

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

bool RepairContext::has_levels() const {
    return order == Order::Tree && !is_direct(request.fabric);
}

/// A fault can change the positions of the leaves, so a repair takes them in an order that holds.
UpDownContext RepairContext::updown_under(const Ranks& rank, Descents descents) const {
    UpDownContext updown(request, graph, {hierarchy.depth, rank, hierarchy.host_switches},
                         descents);
    std::ranges::sort(updown.targets, {}, &Target::at);
    return updown;
}

UnicastRouting RepairContext::repair(const UpDownContext& updown, Reach reach,
                                     const KnownStart* known) const {
    const Workers& workers = request.workers;
    const bool home_first = reach != Reach::None && installed.change().better();
    const SnapshotView& first = home_first ? home : installed;
    const SnapshotView& second = home_first ? installed : home;
    Lfts lfts =
        known != nullptr ? known->installed.overlay() : first.lfts_for(request.lids, workers);

    const auto suspects = [&](SwitchIndex target) -> std::span<const SwitchIndex> {
        return known != nullptr ? known->suspects[target] : all_switches;
    };
    const auto spares = state.home ? std::optional(Spares{second, home_first}) : std::nullopt;
    const Replacements replacements =
        repair_entries(updown, request.lids, spares, suspects, lfts, workers);

    const TargetedReplacements replaced = replacements_among(updown.targets, replacements);
    Loads loads = known != nullptr ? known->loads_after(request, 0, replaced, lfts)
                                   : count_loads(updown, lfts, workers);

    const double floor = load_floor(updown);
    Relief relief(updown, lfts, loads, repair_ceiling(*this, {highest_load(updown, loads), floor}));
    for (const auto& [target, some] : replaced) {
        if (!some->loose.empty()) relief.settle(*target, some->lid, some->loose);
    }
    if (reach == Reach::Overloads) relief.unload_links();
    if (reach == Reach::Any) rebalance_routes(updown, lfts, loads, workers);
    const double peak = highest_load(updown, loads);
    repair_offsets(*this, {updown, replacements, relief.moved(), peak},
                   offset_moves(*this, reach, known != nullptr), known, lfts);
    return {.lfts = std::move(lfts),
            .rank = updown.hierarchy.rank,
            .path_selection = path_selection,
            .load = {peak, floor},
            .routes_on_link = std::move(loads),
            .uses_lateral_links = state.uses_lateral_links,
            .descents = updown.paths.descents()};
}

}  // namespace ibweave
