// The default engine.
//
// Idea. Safety and balance are kept apart. The terrain fixes which steps are allowed, and any
// choice among them is complete and free of credit loops. The phases below only choose.
//
// A cable within a level makes a short cut that draws every route it shortens, so such cables are
// first left out. They may also be all that joins two halves of a fabric well, so the fabric is
// routed with them too, and the less strained result wins.
//
// Cost. About one step for each table entry on a whole tree; see the phases for the rest.

#include "unicast/tree_engine.hpp"

#include "topology/lateral_links.hpp"
#include "unicast/balancing.hpp"
#include "unicast/further_lids.hpp"
#include "unicast/host_order.hpp"
#include "unicast/main_paths.hpp"
#include "unicast/up_down_routes.hpp"

namespace ibweave {

namespace {

struct Draft {
    Terrain terrain;
    UnicastTables tables;
    double peak_strain;

    Draft(const Fabric& fabric, const LidMap& lids, SwitchGraph graph, bool ignore_speeds,
          const Workers& workers)
        : terrain(fabric, lids, std::move(graph), ignore_speeds, workers),
          tables(route_up_down(fabric, lids, terrain.paths, workers)),
          peak_strain(balance_routes(terrain, tables, lay_main_paths(terrain, tables, workers))) {}

    UnicastRouting finish(const LidMap& lids, const Workers& workers) && {
        route_further_lids(terrain, lids, tables, workers);
        return {.tables = std::move(tables),
                .rank = std::move(terrain.hierarchy.rank),
                .path_selection =
                    select_by_separation(terrain.fabric, terrain.hierarchy.host_switches)};
    }
};

}  // namespace

UnicastRouting route_tree(const Fabric& fabric, const LidMap& lids, bool ignore_speeds,
                          const Workers& workers) {
    Draft tree(fabric, lids, without_lateral_links(fabric), ignore_speeds, workers);
    if (tree.terrain.graph.link_count() < SwitchGraph(fabric).link_count()) {
        Draft whole(fabric, lids, SwitchGraph(fabric), ignore_speeds, workers);
        if (whole.peak_strain < tree.peak_strain) return std::move(whole).finish(lids, workers);
    }
    return std::move(tree).finish(lids, workers);
}

}  // namespace ibweave
