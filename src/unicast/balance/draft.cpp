// The two ways to balance routes under one order of the switches.
//
// Idea. Safety and balance are kept apart. The context fixes which steps are allowed, and any
// choice among them is complete and free of credit loops. The phases called here only choose.
//
// In a tree, a cable within a level makes a short cut that draws every route it shortens, so such
// cables are first left out. They may also be all that joins two halves of a fabric well, so the
// fabric is routed with them too, and the less loaded result wins.
//
// Cost. About one step for each table entry on a whole tree; see the phases for the rest.

#include "unicast/balance/draft.hpp"

#include "unicast/balance/balancing.hpp"
#include "unicast/balance/further_lids.hpp"
#include "unicast/balance/main_paths.hpp"
#include "unicast/balance/spreading.hpp"
#include "unicast/switch_routes.hpp"

namespace ibweave {

namespace {

Draft along_main_paths(const Request& request, Links links, Descents descents) {
    const Workers& workers = request.workers;
    auto updown = std::make_shared<const UpDownContext>(
        request, request.topology.graph(links), request.topology.hierarchy(Order::Tree, links),
        descents);
    Lfts lfts = route_up_down(request.fabric, request.lids, updown->paths, workers);
    Loads loads = lay_main_paths(*updown, lfts, workers);
    const bool is_regular = balance_routes(*updown, lfts, loads, workers);
    return {std::move(updown), std::move(lfts), std::move(loads), links == Links::All, true,
            is_regular};
}

}  // namespace

UnicastRouting Draft::finish(const Request& request) && {
    route_further_lids(*updown, request.lids, lfts, request.workers);
    return {.lfts = std::move(lfts),
            .rank = updown->hierarchy.rank,
            .load = {highest_load(*updown, loads), load_floor(*updown)},
            .uses_lateral_links = uses_lateral_links,
            .descents = updown->paths.descents()};
}

Draft draft_by_levels(const Request& request, Descents descents) {
    Draft tree = along_main_paths(request, Links::WithoutLateral, descents);
    if (request.topology.has_lateral_links()) {
        Draft whole = along_main_paths(request, Links::All, descents);
        if (whole.peak() < tree.peak()) return whole;
    }
    return tree;
}

Draft draft_by_loads(const Request& request, std::shared_ptr<const UpDownContext> updown) {
    Lfts lfts = route_up_down(request.fabric, request.lids, updown->paths, request.workers);
    Loads loads = spread_routes(*updown, lfts, request.workers);
    return {std::move(updown), std::move(lfts), std::move(loads), true};
}

}  // namespace ibweave
