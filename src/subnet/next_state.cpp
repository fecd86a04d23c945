#include "subnet/next_state.hpp"

namespace ibweave {

namespace {

/// A switch that has come takes over the place of one that is absent.
std::optional<GridRecord> next_grid(const Fabric& fabric, const UnicastRouting& routing,
                                    std::optional<GridRecord> earlier) {
    if (!routing.embedding) return earlier;
    GridRecord record{routing.embedding->grid};
    std::vector<bool> taken(record.grid.size());
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at)
        taken[record.places[fabric.switches()[at].guid] = routing.embedding->places[at]] = true;
    if (!earlier || earlier->grid != record.grid) return record;
    std::erase_if(earlier->places, [&](const auto& known) { return taken[known.second]; });
    record.places.merge(earlier->places);
    return record;
}

}  // namespace

RoutingState next_state(const Request& request, std::string_view engine_asked, Candidate& chosen,
                        const ServiceFabric* service, std::optional<RoutingState>& last) {
    const Fabric& fabric = request.fabric;
    UnicastRouting& routing = chosen.routing;
    RoutingState next{.engine_asked = std::string(engine_asked),
                      .engine = std::string(chosen.engine->name()),
                      .installed = snapshot_of(fabric, request.lids, routing.lfts, routing.rank,
                                               routing.further_ranks),
                      .plan = std::exchange(routing.plan, std::nullopt),
                      .planned_load = routing.load,
                      .uses_lateral_links = routing.uses_lateral_links,
                      .vls_asked = request.vls,
                      .vls = record_of(fabric, routing.vls),
                      .grid = next_grid(fabric, routing, last ? last->grid : std::nullopt)};
    next.installed.descents = routing.descents;
    if (const UnicastRouting& all = chosen.for_switches(); &all != &routing) {
        const Fabric& whole = service != nullptr ? service->whole() : fabric;
        const LidMap& lids = service != nullptr ? service->whole_lids() : request.lids;
        next.whole = {snapshot_of(whole, lids, all.lfts, all.rank), record_of(whole, all.vls)};
    }

    // Cables that the plan never knew have been given routes, which are the plan from now on.
    if (chosen.repaired && !routing.embedding &&
        !SnapshotView(last->planned(), fabric).change().better()) {
        next.plan = std::move(last->plan).value_or(std::move(last->installed));
        next.planned_load = last->planned_load;
        add_missing_columns(*next.plan, next.installed);
        if (next.plan == next.installed) next.plan.reset();
    }
    return next;
}

}  // namespace ibweave
