#include "plan/epoch.hpp"

#include "topology/recognise/classification.hpp"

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
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        if (const SwitchIndex parent = routing.multicast_parent[at]; parent != no_index)
            record.parents[fabric.switches()[at].guid] = fabric.switches()[parent].guid;
    }
    if (!earlier || earlier->grid != record.grid) return record;
    std::erase_if(earlier->places, [&](const auto& known) { return taken[known.second]; });
    record.places.merge(earlier->places);
    return record;
}

UnicastState next_state(const Scene& scene, const ProvenLfts& lfts, Legacy& legacy) {
    const Request& request = scene.request;
    const UnicastRouting& own = *lfts.own;
    UnicastState next{.engine_asked = scene.settings.engine,
                      .engine = std::string(lfts.engine->name()),
                      .installed = snapshot_of(request.fabric, request.lids, own.lfts, own.rank,
                                               own.further_ranks),
                      .home_load = legacy.repaired ? legacy.repaired->home_load : own.load,
                      .uses_lateral_links = own.uses_lateral_links,
                      .vls_asked = request.vls,
                      .vls = record_of(request.fabric, own.vls),
                      .grid = next_grid(request.fabric, own, legacy.grid),
                      .host_order = order_of(own.path_selection)};
    next.installed.descents = own.descents;
    if (const UnicastRouting& all = *lfts.whole; &all != &own)
        next.whole = {snapshot_of(*scene.fabric, scene.lids, all.lfts, all.rank),
                      record_of(*scene.fabric, all.vls)};
    next.jobs = lfts.jobs.ids;

    next.home = legacy.repaired ? legacy.repaired->home_routes() : std::move(legacy.home);
    if (legacy.repaired) {
        add_missing_columns(*next.home, next.installed);
        if (next.home == next.installed) next.home.reset();
    }
    legacy.repaired.reset();
    return next;
}

}  // namespace

const std::shared_ptr<const UnicastState>& Sweep::state() const {
    return state_.get(
        [&] { return std::make_shared<const UnicastState>(next_state(*scene_, lfts_, legacy_)); });
}

std::string Sweep::describe_topology() const {
    return describe(scene_->request.topology, legacy_.grid);
}

Epoch epoch_of(std::optional<RoutingState> state) {
    if (!state) return {};
    StoredTrees trees = std::move(state->trees);
    return {nullptr, std::make_shared<const UnicastState>(std::move(*state)), std::move(trees)};
}

}  // namespace ibweave
