#include "unicast/situation.hpp"

#include "topology/lateral_links.hpp"
#include "topology/peeling.hpp"
#include "unicast/balancing.hpp"
#include "unicast/host_order.hpp"
#include "unicast/route_mover.hpp"

#include <algorithm>
#include <numeric>

namespace ibweave {

namespace {

/// A link counts as overloaded from this far above what is to be expected.
constexpr double overload = 1.1;

/// The plan has no routes on a cable that it never knew, so others must be pushed there.
constexpr double overload_beside_new_cables = 1.02;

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

}  // namespace

Situation::Situation(const Fabric& routed, const LidMap& addresses, const Memory& remembered,
                     Order ordering, bool ignores_speeds, const Workers& threads)
    : fabric(routed),
      lids(addresses),
      memory(remembered),
      order(ordering),
      ignore_speeds(ignores_speeds),
      workers(threads),
      installed(memory.installed, fabric),
      plan(memory.planned(), fabric),
      graph(memory.uses_lateral_links ? SwitchGraph(fabric) : without_lateral_links(fabric)),
      hierarchy(hierarchy_of(fabric, graph)),
      path_selection(select_by_separation(fabric, hierarchy.host_switches)),
      all_switches(fabric.switch_count()) {
    std::iota(all_switches.begin(), all_switches.end(), 0);
}

Hierarchy Situation::hierarchy_of(const Fabric& cabled, const SwitchGraph& cables) const {
    return order == Order::Tree ? find_hierarchy(cabled, cables, workers)
                                : peeled_hierarchy(cabled, cables);
}

/// A fault can change the positions of the leaves, so a repair takes them in an order that holds.
Terrain Situation::terrain(const std::vector<std::uint32_t>& rank, Descents descents) const {
    Hierarchy ranked = hierarchy;
    ranked.rank = rank;
    Terrain ground(fabric, lids, graph, std::move(ranked), ignore_speeds, workers, descents);
    std::ranges::sort(ground.targets, {}, &Target::at);
    return ground;
}

Sources Situation::sources(bool from_plan) const {
    if (!memory.plan) return {installed, nullptr};
    return {installed, from_plan ? &installed : &plan};
}

UnicastRouting Situation::even_out(const Terrain& ground, const Amendments& amendments,
                                   UnicastTables tables, Loads loads, Reach reach) const {
    const double ceiling = ceiling_for(*this, strain_of(ground, loads));
    settle_loose_entries(ground, amendments, ceiling, tables, loads);
    if (reach == Reach::Overloads) relieve_links(ground, tables, loads, ceiling);
    if (reach == Reach::Any) rebalance_routes(ground, tables, loads, workers);
    return {.tables = std::move(tables),
            .rank = ground.hierarchy.rank,
            .path_selection = path_selection,
            .strain = strain_of(ground, loads),
            .uses_lateral_links = memory.uses_lateral_links,
            .descents = ground.paths.descents()};
}

}  // namespace ibweave
