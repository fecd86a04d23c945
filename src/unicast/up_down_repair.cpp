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

UnicastRouting repair(const Situation& situation, const std::vector<std::uint32_t>& rank,
                      bool thorough) {
    const Terrain terrain = situation.terrain(rank);
    const bool plan_first = thorough && situation.installed.change().better();
    UnicastTables tables = (plan_first ? situation.plan : situation.installed)
                               .tables_for(situation.lids, situation.workers);
    const Amendments amendments = mend_entries(
        terrain, situation.lids, situation.sources(plan_first),
        [&](SwitchIndex) { return std::span(situation.all_switches); }, tables, situation.workers);
    Loads loads = count_loads(terrain, tables, situation.workers);
    return situation.even_out(terrain, amendments, std::move(tables), std::move(loads), thorough);
}

}  // namespace

Repairs up_down_repairs(const Fabric& fabric, const LidMap& lids, const Memory& memory,
                        bool ignore_speeds, const Workers& workers, Order order) {
    const auto situation =
        std::make_shared<const Situation>(fabric, lids, memory, order, ignore_speeds, workers);
    const auto orders_near = [&](const Overlay& chart) {
        return mend_ranks(situation->graph, chart.ranks(), situation->hierarchy.depth);
    };
    const auto near_installed = orders_near(situation->installed);
    Repairs repairs{.cautious = [situation, rank = near_installed.front()] {
        return repair(*situation, rank, false);
    }};
    if (!situation->installed.change().any()) return repairs;

    // The plan's own order is the way home. Only if that is broken do the others compete.
    auto orders = orders_near(situation->plan);
    if (orders.size() > 1)
        orders.insert(orders.end(), {near_installed.front(), situation->hierarchy.rank});
    sort_and_drop_repeats(orders);
    for (const auto& rank : orders)
        repairs.thorough.emplace_back([situation, rank] { return repair(*situation, rank, true); });
    return repairs;
}

}  // namespace ibweave
