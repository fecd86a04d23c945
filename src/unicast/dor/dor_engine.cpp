// The engine for tori, meshes, hypercubes and HyperX networks. On a torus its LFTs follow from the
// switches' places, so a repair is a fresh routing that keeps those places. The other grids need no
// datelines, and their routes take detours on one VL.

#include "metrics/quality.hpp"
#include "support/errors.hpp"
#include "topology/recognise/classification.hpp"
#include "unicast/dor/dimension_order.hpp"
#include "unicast/dor/open_grid.hpp"
#include "unicast/dor/open_grid_routing.hpp"
#include "unicast/registry.hpp"

namespace ibweave {

namespace {

/// Dimension order never changes for the hosts, which is worth this much merit.
constexpr double lead_due_over_dimension_order = 1.01;

/// Detours that overload no link by more than this leave little for other routes to gain.
constexpr double overload_worth_a_rival = 1.3;

/// Dimension order does not weigh hosts. On a small grid with few paths to choose from, that shows,
/// and much damage leaves little of its balance. Hosts that are still booting cannot tell.
bool general_beats_dimension_order(const Request& request, const Embedding& embedding) {
    const Fabric& fabric = request.fabric;
    if (fabric.host_count() < fabric.switch_count() || needs_datelines(embedding.grid) ||
        (!is_small(fabric) && OpenGrid(request, embedding).is_whole()))
        return false;
    const auto [tables, overload] = route_open_grid(request, embedding);
    if (!is_small(fabric) && overload < overload_worth_a_rival) return false;
    const Quality in_order = measure_quality(request, tables.lfts);
    const Quality by_load = measure_quality(request, general_engine().route(request).lfts);
    return by_load.merit() > lead_due_over_dimension_order * in_order.merit();
}

UnicastRouting route_on_grid(const Request& request, const std::optional<GridRecord>& known) {
    const std::optional<Embedding> embedding = request.topology.grid(known);
    if (!embedding) throw RoutingError("the fabric is no torus, mesh, hypercube or HyperX");
    return needs_datelines(embedding->grid) ? route_dimension_order(request, *embedding)
                                            : route_open_grid(request, *embedding).tables;
}

class DorEngine : public Engine {
public:
    DorEngine()
        : Engine({.name = "dor",
                  .fallback = "general",
                  .routes_any_fabric = false,
                  .follows_jobs = true,
                  .has_fixed_routes = true}) {}

    UnicastRouting route(const Request& request) const override {
        return route_on_grid(request, {});
    }

    std::optional<Repairs> repairs(const Request& request,
                                   const UnicastState& state) const override {
        if (!state.grid) return std::nullopt;
        const std::optional<Embedding> embedding = request.topology.grid(state.grid);
        if (embedding && !needs_datelines(embedding->grid) && has_made(state))
            return open_grid_repairs(request, state, *embedding);
        return Repairs{.cautious = [&] { return route_on_grid(request, state.grid); }};
    }

    Suitability suitability(const Request& request, const UnicastState* state) const override {
        const Fabric& fabric = request.fabric;
        const bool is_running = state != nullptr;
        if (is_running ? !state->grid && !general_engine().has_made(*state)
                       : is_a_tiny_tree(fabric))
            return {false};
        const auto embedding = request.topology.grid(is_running ? state->grid : std::nullopt);
        if (!embedding) return {false};
        if (needs_datelines(embedding->grid)) {
            const std::string obstacle =
                obstacle_to_dimension_order(fabric, *embedding, request.vls);
            if (!obstacle.empty()) return {false, "dimension order is out, as " + obstacle};
        }
        if (!is_running || !has_made(*state)) {
            // Only a cable's coming is cause to take over from balanced tables.
            if (is_running && !plain_engine().has_made(*state) &&
                !SnapshotView(state->installed, fabric).change().added)
                return {false};
            if (general_beats_dimension_order(request, *embedding))
                return {false, "dimension order would balance this grid less well"};
        }
        return {true, "dimension order gives a grid its shortest paths"};
    }
};

}  // namespace

const Engine& dor_engine() {
    static const DorEngine engine;
    return engine;
}

}  // namespace ibweave
