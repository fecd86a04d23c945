// Repairs the one-lane tables of the tree and general engines after the fabric has changed.
//
// Idea. The installed entries are mended, and the loads evened out. When a part has come back, the
// plan goes first: the tables of a fabric that is whole again are thus exactly those it started
// with, however many faults lay between.
//
// Invariant. As in a fresh routing, every entry is an allowed step under one order of the switches.
//
// Cost. One look at each entry and one count of the loads, both in parallel. The rest touches only
// the destinations concerned.

#include "unicast/up_down_repair.hpp"

#include <memory>

#include "support/sorting.hpp"
#include "topology/rank_mending.hpp"

namespace ibweave {

namespace {

/// Which steps are allowed.
using Turns = std::pair<std::vector<std::uint32_t>, Descents>;

UnicastRouting repair(const Situation& situation, const Turns& turns, Reach reach) {
    const Terrain terrain = situation.terrain(turns.first, turns.second);
    const bool plan_first = reach != Reach::None && situation.installed.change().better();
    UnicastTables tables = (plan_first ? situation.plan : situation.installed)
                               .tables_for(situation.lids, situation.workers);
    const Amendments amendments = mend_entries(
        terrain, situation.lids, situation.sources(plan_first),
        [&](SwitchIndex) { return std::span(situation.all_switches); }, tables, situation.workers);
    Loads loads = count_loads(terrain, tables, situation.workers);
    return situation.even_out(terrain, amendments, std::move(tables), std::move(loads), reach);
}

}  // namespace

Repairs up_down_repairs(const Fabric& fabric, const LidMap& lids, const Memory& memory,
                        bool ignore_speeds, const Workers& workers, Order order) {
    const auto situation =
        std::make_shared<const Situation>(fabric, lids, memory, order, ignore_speeds, workers);
    const auto turns_near = [&](const Overlay& chart) {
        std::vector<Turns> found;
        for (auto& rank : mend_ranks(situation->graph, chart.ranks(), situation->hierarchy.depth))
            found.emplace_back(std::move(rank), chart.descents());
        return found;
    };
    const auto under = [&](const Turns& turns, Reach reach) -> Repairs::Repair {
        return [situation, turns, reach] { return repair(*situation, turns, reach); };
    };
    const Turns near_installed = turns_near(situation->installed).front();
    Repairs repairs{.cautious = under(near_installed, Reach::None)};
    if (!situation->installed.change().any()) return repairs;

    // The plan's own order is the way home. Only if that is broken do the others compete.
    std::vector<Turns> rivals = turns_near(situation->plan);
    const Turns near_plan = rivals.front();
    const std::vector<std::uint32_t>& fresh = situation->hierarchy.rank;
    if (rivals.size() > 1) rivals.insert(rivals.end(), {near_installed, {fresh, Descents::All}});
    sort_and_drop_repeats(rivals);
    for (const Turns& turns : rivals) repairs.thorough.push_back(under(turns, Reach::Overloads));

    if (situation->plan.change().better())
        repairs.further = {under(near_plan, Reach::Any),
                           under({fresh, Descents::Needed}, Reach::Any)};
    else if (near_plan.second == Descents::All)
        repairs.further = {under({near_plan.first, Descents::Needed}, Reach::Overloads)};
    return repairs;
}

}  // namespace ibweave
