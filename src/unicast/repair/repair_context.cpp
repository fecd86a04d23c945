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
#include "unicast/repair/ceiling.hpp"
#include "unicast/repair/entry_repair.hpp"
#include "unicast/repair/relief.hpp"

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

    Loads loads = known != nullptr ? known->loads : count_loads(updown, lfts, workers);
    if (known != nullptr) {
        for_each_loaded(updown, replacements, [&](const Target&, const Replacement& replacement) {
            move_loads(request, known->installed.column(replacement.lid),
                       lfts.column(replacement.lid), replacement.replaced, loads);
        });
    }

    const double floor = load_floor(updown);
    Relief relief(updown, lfts, loads, repair_ceiling(*this, {highest_load(updown, loads), floor}));
    for_each_loaded(updown, replacements, [&](const Target& target, const Replacement& some) {
        if (!some.loose.empty()) relief.settle(target, some.lid, some.loose);
    });
    if (reach == Reach::Overloads) relief.unload_links();
    if (reach == Reach::Any) rebalance_routes(updown, lfts, loads, workers);
    const double peak = highest_load(updown, loads);
    return {.lfts = std::move(lfts),
            .rank = updown.hierarchy.rank,
            .path_selection = path_selection,
            .load = {peak, floor},
            .routes_on_link = std::move(loads),
            .uses_lateral_links = state.uses_lateral_links,
            .descents = updown.paths.descents()};
}

}  // namespace ibweave
