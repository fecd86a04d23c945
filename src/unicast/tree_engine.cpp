// The default engine.
//
// Idea. Safety and balance are kept apart. The terrain fixes which steps are allowed, and any
// choice among them is complete and free of credit loops. The phases below only choose.
//
// A cable within a level makes a short cut that draws every route it shortens, so such cables are
// first left out. They may also be all that joins two halves of a fabric well, so the fabric is
// routed with them too, and the less strained result wins.
//
// A tree whose hosts are mostly still switched off is routed as it will be, so that each host finds
// its routes planned when it comes, and no other route has to make way.
//
// Cost. About one step for each table entry on a whole tree; see the phases for the rest.

#include "unicast/tree_engine.hpp"

#include "topology/lateral_links.hpp"
#include "topology/vacancies.hpp"
#include "unicast/balancing.hpp"
#include "unicast/further_lids.hpp"
#include "unicast/host_order.hpp"
#include "unicast/main_paths.hpp"
#include "unicast/switch_routes.hpp"
#include "unicast/up_down_repair.hpp"

namespace ibweave {

namespace {

struct Draft {
    Terrain terrain;
    UnicastTables tables;
    Strain strain;

    Draft(const Fabric& fabric, const LidMap& lids, const SwitchGraph& graph, bool ignore_speeds,
          const Workers& workers)
        : terrain(fabric, lids, graph, find_hierarchy(fabric, graph, workers), ignore_speeds,
                  workers),
          tables(route_up_down(fabric, lids, terrain.paths, workers)) {
        Loads loads = lay_main_paths(terrain, tables, workers);
        balance_routes(terrain, tables, loads, workers);
        strain = strain_of(terrain, loads);
    }

    UnicastRouting finish(const LidMap& lids, bool uses_lateral_links, const Workers& workers) && {
        route_further_lids(terrain, lids, tables, workers);
        return {
            .tables = std::move(tables),
            .rank = std::move(terrain.hierarchy.rank),
            .path_selection = select_by_separation(terrain.fabric, terrain.hierarchy.host_switches),
            .strain = strain,
            .uses_lateral_links = uses_lateral_links};
    }
};

UnicastRouting route_as_it_is(const Fabric& fabric, const LidMap& lids, bool ignore_speeds,
                              const Workers& workers) {
    Draft tree(fabric, lids, without_lateral_links(fabric), ignore_speeds, workers);
    if (const SwitchGraph all(fabric); tree.terrain.graph.link_count() < all.link_count()) {
        Draft whole(fabric, lids, all, ignore_speeds, workers);
        if (whole.strain.peak < tree.strain.peak)
            return std::move(whole).finish(lids, true, workers);
    }
    return std::move(tree).finish(lids, false, workers);
}

/// Blocks one after another, in which only hosts have several LIDs.
std::optional<LidMap> packed_lids(const Fabric& fabric, unsigned lmc) {
    std::vector<LidBlock> blocks;
    unsigned next = 1;
    for (const Endpoint& endpoint : fabric.endpoints()) {
        const unsigned size = endpoint.carries_traffic() ? 1U << lmc : 1;
        blocks.push_back({static_cast<Lid>(next), size});
        next += size;
    }
    if (next - 1 > number(last_unicast_lid)) return std::nullopt;
    return LidMap(std::move(blocks), lmc);
}

/// Nothing unless the tree is booting, and no link gets busier that way than a host's own cable.
std::optional<UnicastRouting> route_as_it_will_be(const Fabric& fabric, const LidMap& lids,
                                                  bool ignore_speeds, const Workers& workers) {
    const std::optional<Fabric> booted = with_all_hosts_booted(fabric);
    const std::optional<LidMap> all_lids = booted ? packed_lids(*booted, lids.lmc()) : std::nullopt;
    if (!all_lids) return std::nullopt;
    const UnicastRouting full = route_as_it_is(*booted, *all_lids, ignore_speeds, workers);
    Memory memory{.installed = chart_of(*booted, *all_lids, full.tables, full.rank),
                  .planned_strain = full.strain,
                  .uses_lateral_links = full.uses_lateral_links};
    UnicastRouting routing =
        up_down_repairs(fabric, lids, memory, ignore_speeds, workers).cautious();
    if (routing.strain.peak > routing.strain.floor) return std::nullopt;
    routing.plan = std::move(memory.installed);
    routing.strain = full.strain;
    return routing;
}

}  // namespace

UnicastRouting route_tree(const Fabric& fabric, const LidMap& lids, bool ignore_speeds,
                          const Workers& workers) {
    if (auto routing = route_as_it_will_be(fabric, lids, ignore_speeds, workers))
        return std::move(*routing);
    return route_as_it_is(fabric, lids, ignore_speeds, workers);
}

}  // namespace ibweave
