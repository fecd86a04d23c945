// The two ways to balance routes under one order of the switches.
//
// Idea. Safety and balance are kept apart. The terrain fixes which steps are allowed, and any
// choice among them is complete and free of credit loops. The phases called here only choose.
//
// In a tree, a cable within a level makes a short cut that draws every route it shortens, so such
// cables are first left out. They may also be all that joins two halves of a fabric well, so the
// fabric is routed with them too, and the less strained result wins.
//
// Cost. About one step for each table entry on a whole tree; see the phases for the rest.

#include "unicast/draft.hpp"

#include "topology/host_distances.hpp"
#include "topology/lateral_links.hpp"
#include "unicast/balancing.hpp"
#include "unicast/further_lids.hpp"
#include "unicast/main_paths.hpp"
#include "unicast/spreading.hpp"
#include "unicast/switch_routes.hpp"

namespace ibweave {

namespace {

Draft along_main_paths(const Request& request, const SwitchGraph& graph, bool uses_lateral_links,
                       Descents descents) {
    const auto& [fabric, lids, ignore_speeds, workers] = request;
    auto terrain =
        std::make_shared<const Terrain>(fabric, lids, graph, find_hierarchy(fabric, graph, workers),
                                        ignore_speeds, workers, descents);
    UnicastTables tables = route_up_down(fabric, lids, terrain->paths, workers);
    Loads loads = lay_main_paths(*terrain, tables, workers);
    const bool is_regular = balance_routes(*terrain, tables, loads, workers);
    return {std::move(terrain), std::move(tables), std::move(loads), uses_lateral_links, true,
            is_regular};
}

}  // namespace

UnicastRouting Draft::finish(const Request& request) && {
    route_further_lids(*terrain, request.lids, tables, request.workers);
    return {.tables = std::move(tables),
            .rank = terrain->hierarchy.rank,
            .strain = strain_of(*terrain, loads),
            .uses_lateral_links = uses_lateral_links,
            .descents = terrain->paths.descents()};
}

Draft draft_by_levels(const Request& request, Descents descents) {
    Draft tree = along_main_paths(request, without_lateral_links(request.fabric), false, descents);
    if (const SwitchGraph all(request.fabric);
        tree.terrain->graph.link_count() < all.link_count()) {
        Draft whole = along_main_paths(request, all, true, descents);
        if (whole.peak() < tree.peak()) return whole;
    }
    return tree;
}

Draft draft_by_loads(const Request& request, std::shared_ptr<const Terrain> terrain) {
    UnicastTables tables =
        route_up_down(request.fabric, request.lids, terrain->paths, request.workers);
    Loads loads = spread_routes(*terrain, tables);
    return {std::move(terrain), std::move(tables), std::move(loads), true};
}

std::shared_ptr<const Terrain> ranked_terrain(const Request& request, const SwitchGraph& graph,
                                              const std::vector<std::uint32_t>& rank,
                                              Descents descents) {
    return std::make_shared<const Terrain>(
        request.fabric, request.lids, graph,
        Hierarchy{rank, rank, switches_with_hosts(request.fabric)}, request.ignore_speeds,
        request.workers, descents);
}

}  // namespace ibweave
