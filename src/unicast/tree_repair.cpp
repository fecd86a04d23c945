// Repairs the tree engine's tables after the fabric has changed.
//
// Idea. The installed entries are mended, and the loose ones among them take the cheapest step.
// When a part has come back, the plan goes first: the tables of a fabric that is whole again are
// thus exactly those it started with, however many faults lay between. Last, routes leave the links
// that are well above both what the plan put on any link and what the cabling now forces.
//
// Invariant. As in a fresh routing, every entry is an allowed step under one order of the switches.
//
// Cost. One look at each entry and one count of the loads, both in parallel. The rest touches only
// the destinations concerned. For lost cables, the fault that cannot wait, the loads and a copy of
// the tables are prepared beforehand, and only the entries near the fault are looked at.

#include "unicast/tree_repair.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "topology/lateral_links.hpp"
#include "topology/peeling.hpp"
#include "topology/rank_mending.hpp"
#include "unicast/balancing.hpp"
#include "unicast/host_order.hpp"
#include "unicast/mender.hpp"
#include "unicast/route_mover.hpp"

namespace ibweave {

namespace {

/// A link counts as overloaded from this far above what is to be expected.
constexpr double overload = 1.1;

/// The plan has no routes on a cable that it never knew, so others must be pushed there.
constexpr double overload_beside_new_cables = 1.02;

/// What all repairs of one change have in common.
struct Situation {
    Situation(const Fabric& routed, const LidMap& addresses, const Memory& remembered, Order order,
              bool ignores_speeds, const Workers& threads)
        : fabric(routed),
          lids(addresses),
          memory(remembered),
          ignore_speeds(ignores_speeds),
          workers(threads),
          installed(memory.installed, fabric),
          plan(memory.planned(), fabric),
          graph(memory.uses_lateral_links ? SwitchGraph(fabric) : without_lateral_links(fabric)),
          hierarchy(order == Order::Tree ? find_hierarchy(fabric, graph, workers)
                                         : peeled_hierarchy(fabric, graph)),
          path_selection(select_by_separation(fabric, hierarchy.host_switches)) {}

    /// For tables that were filled from the plan, or else from what is installed.
    Sources sources(bool from_plan) const {
        if (!memory.plan) return {installed, nullptr};
        return {installed, from_plan ? &installed : &plan};
    }

    const Fabric& fabric;
    const LidMap& lids;
    const Memory& memory;
    bool ignore_speeds;
    Workers workers;
    Overlay installed;
    Overlay plan;
    SwitchGraph graph;
    Hierarchy hierarchy;
    PathSelection path_selection;
};

std::vector<SwitchIndex> all_switches(const Fabric& fabric) {
    std::vector<SwitchIndex> switches(fabric.switch_count());
    std::iota(switches.begin(), switches.end(), 0);
    return switches;
}

/// A fault can change the positions of the leaves, so a repair takes them in an order that holds.
Terrain terrain_of(const Situation& situation, const std::vector<std::uint32_t>& rank) {
    Hierarchy hierarchy = situation.hierarchy;
    hierarchy.rank = rank;
    Terrain terrain(situation.fabric, situation.lids, situation.graph, std::move(hierarchy),
                    situation.ignore_speeds, situation.workers);
    std::ranges::sort(terrain.targets, {}, &Target::at);
    return terrain;
}

/// Calls `visit(target, amendment)` for the LIDs whose routes count as load.
template <typename Visit>
void for_each_loaded(const Terrain& terrain, const Amendments& amendments, Visit visit) {
    for (const Target& target : terrain.targets) {
        for (const Amendment& amendment : amendments[target.at]) {
            if (std::ranges::find(target.base_lids, amendment.lid) != target.base_lids.end())
                visit(target, amendment);
        }
    }
}

void settle_loose_entries(const Terrain& terrain, const Amendments& amendments, double ceiling,
                          UnicastTables& tables, Loads& loads) {
    RouteMover mover(terrain, tables, loads);
    mover.keep_idle_entries();
    mover.set_ceiling(ceiling);
    for_each_loaded(terrain, amendments, [&](const Target& target, const Amendment& amendment) {
        const auto carries_routes = [&](SwitchIndex at) {
            return routes_up_to(terrain.fabric, tables.column(amendment.lid), {}, at) > 0;
        };
        if (std::ranges::none_of(amendment.loose, carries_routes)) return;
        mover.open(target, amendment.lid);
        mover.reconsider_only(amendment.loose);
    });
}

double ceiling_for(const Situation& situation, Strain strain) {
    const Strain planned = situation.memory.planned_strain;
    if (planned.peak == 0) return std::numeric_limits<double>::infinity();
    if (situation.plan.change().better()) return overload_beside_new_cables * strain.floor;
    // The plan may be for more hosts than are running.
    return overload *
           std::max(strain.floor, planned.peak * std::min(1.0, strain.floor / planned.floor));
}

/// `loads` are those of the mended `tables`.
UnicastRouting even_out(const Situation& situation, const Terrain& terrain,
                        const Amendments& amendments, UnicastTables tables, Loads loads,
                        bool thorough) {
    const double ceiling = ceiling_for(situation, strain_of(terrain, loads));
    settle_loose_entries(terrain, amendments, ceiling, tables, loads);
    if (thorough) relieve_links(terrain, tables, loads, ceiling);
    return {.tables = std::move(tables),
            .rank = terrain.hierarchy.rank,
            .path_selection = situation.path_selection,
            .strain = strain_of(terrain, loads),
            .uses_lateral_links = situation.memory.uses_lateral_links};
}

UnicastRouting repair(const Situation& situation, const std::vector<std::uint32_t>& rank,
                      bool thorough) {
    const Terrain terrain = terrain_of(situation, rank);
    const bool plan_first = thorough && situation.installed.change().better();
    UnicastTables tables = (plan_first ? situation.plan : situation.installed)
                               .tables_for(situation.lids, situation.workers);
    const std::vector<SwitchIndex> everywhere = all_switches(situation.fabric);
    const Amendments amendments = mend_entries(
        terrain, situation.lids, situation.sources(plan_first),
        [&](SwitchIndex) { return std::span(everywhere); }, tables, situation.workers);
    Loads loads = count_loads(terrain, tables, situation.workers);
    return even_out(situation, terrain, amendments, std::move(tables), std::move(loads), thorough);
}

class PreparedTreeRepair : public PreparedRepair {
public:
    PreparedTreeRepair(std::unique_ptr<const Situation> situation, const UnicastRouting& routing)
        : situation_(std::move(situation)),
          installed_(routing.tables),
          terrain_(terrain_of(*situation_, routing.rank)),
          tables_(installed_),
          loads_(count_loads(terrain_, installed_, situation_->workers)),
          may_omit_cables_(!situation_->memory.uses_lateral_links &&
                           has_lateral_links(SwitchGraph(terrain_.fabric))) {}

    bool suits(const Fabric& later, std::span<const LinkIndex> lost) const override {
        if (may_omit_cables_ && without_lateral_links(later) != terrain_.graph.remainder_in(later))
            return false;
        return std::ranges::all_of(owners_of(later, lost),
                                   [&](SwitchIndex at) { return keeps_its_rank(later, at); });
    }

    UnicastRouting run(const Fabric& later, std::span<const LinkIndex> lost) && override {
        const Situation& situation = *situation_;
        const std::vector<SwitchIndex> bereft = owners_of(later, lost);
        const std::vector<SwitchIndex> everywhere = all_switches(later);
        Terrain terrain(std::move(terrain_), later, situation.ignore_speeds);
        const std::vector<SwitchIndex> upset = terrain.lose_cables(bereft, situation.workers);
        const Amendments amendments = mend_entries(
            terrain, situation.lids, situation.sources(false),
            [&](SwitchIndex target) {
                return std::span(std::ranges::binary_search(upset, target) ? everywhere : bereft);
            },
            tables_, situation.workers);
        for_each_loaded(terrain, amendments, [&](const Target&, const Amendment& amendment) {
            move_loads(situation.fabric, installed_.column(amendment.lid),
                       tables_.column(amendment.lid), amendment.replaced, loads_);
        });
        return even_out(situation, terrain, amendments, std::move(tables_), std::move(loads_),
                        true);
    }

private:
    static std::vector<SwitchIndex> owners_of(const Fabric& fabric,
                                              std::span<const LinkIndex> links) {
        std::vector<SwitchIndex> owners;
        for (const LinkIndex link : links) owners.push_back(fabric.links()[link].owner);
        sort_and_drop_repeats(owners);
        return owners;
    }

    bool keeps_its_rank(const Fabric& later, SwitchIndex at) const {
        const std::vector<std::uint32_t>& rank = terrain_.hierarchy.rank;
        const auto is_left = [&](LinkIndex link) { return later.links()[link].leads_to_switch(); };
        return rank[at] == 0 ||
               std::ranges::any_of(terrain_.graph.neighbours(at), [&](const Bundle& bundle) {
                   return rank[bundle.peer] < rank[at] &&
                          std::ranges::any_of(terrain_.graph.links(bundle), is_left);
               });
    }

    std::unique_ptr<const Situation> situation_;  ///< Before the fault.
    const UnicastTables& installed_;
    Terrain terrain_;
    UnicastTables tables_;
    Loads loads_;
    bool may_omit_cables_;  ///< Lateral ones, and a fault may change which.
};

}  // namespace

std::unique_ptr<PreparedRepair> prepare_repair_of_tree(const Fabric& fabric, const LidMap& lids,
                                                       const UnicastRouting& routing,
                                                       const Memory& memory, bool ignore_speeds,
                                                       const Workers& workers, Order order) {
    auto situation =
        std::make_unique<const Situation>(fabric, lids, memory, order, ignore_speeds, workers);
    if (mend_ranks(situation->graph, situation->plan.ranks(), situation->hierarchy.depth) !=
        std::vector(1, routing.rank))
        return nullptr;
    return std::make_unique<PreparedTreeRepair>(std::move(situation), routing);
}

Repairs repairs_of_tree(const Fabric& fabric, const LidMap& lids, const Memory& memory,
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
