// The engine for networks without levels.
//
// Idea. On one lane it differs from the tree engine in its first draft, which has another order of
// the switches and no main paths. More lanes are used only if they shorten paths; see
// layered_routes.cpp.

#include "unicast/general_engine.hpp"

#include "topology/peeling.hpp"
#include "unicast/balancing.hpp"
#include "unicast/layered_routes.hpp"

namespace ibweave {

UnicastRouting route_general(const Request& request, unsigned lanes, Effort effort) {
    const SwitchGraph graph(request.fabric);
    auto terrain = ranked_terrain(request, graph, peel_ranks(graph));
    if (auto layered = lanes > 1 ? route_in_layers(*terrain, request.lids, lanes) : std::nullopt)
        return std::move(*layered);
    Draft first = draft_by_loads(request, std::move(terrain));
    shave_peak(*first.terrain, first.tables, first.loads);
    return route_from(std::move(first), request, effort);
}

}  // namespace ibweave
