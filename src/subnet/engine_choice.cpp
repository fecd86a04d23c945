#include "subnet/engine_choice.hpp"

#include "metrics/quality.hpp"
#include "subnet/diagnosis.hpp"
#include "topology/lateral_links.hpp"
#include "unicast/dimension_order.hpp"
#include "unicast/general_engine.hpp"
#include "unicast/tree_engine.hpp"

#include <fmt/format.h>

namespace ibweave {

namespace {

/// Up to here, routing a fabric twice to compare the results costs nothing worth saving.
constexpr SwitchIndex small_fabric = 64;

/// The tree engine's main paths are worth this much on the busiest link.
constexpr double lead_due_from_general = 0.95;

/// Dimension order never changes for the hosts, which is worth this much merit.
constexpr double lead_due_over_dimension_order = 1.01;

/// Dimension order weighs neither hosts nor cables. On a small grid with few paths to choose from,
/// that shows. Hosts that are still booting cannot tell.
bool general_beats_dimension_order(const Request& request, const Embedding& embedding,
                                   unsigned lanes) {
    const auto& [fabric, lids, ignore_speeds, workers] = request;
    if (fabric.switch_count() > small_fabric || fabric.host_count() < fabric.switch_count() ||
        !obstacle_to_dimension_order(fabric, embedding, 1).empty())
        return false;
    const Quality in_order = measure_quality(
        fabric, lids, route_dimension_order(fabric, lids, embedding, lanes, workers).tables,
        ignore_speeds, workers);
    const Quality by_load =
        measure_quality(fabric, lids, route_general(request, lanes).tables, ignore_speeds, workers);
    return by_load.merit() > lead_due_over_dimension_order * in_order.merit();
}

}  // namespace

Suitability judge_dimension_order(const Request& request, unsigned lanes, const Memory* memory) {
    const Fabric& fabric = request.fabric;
    const bool eligible = memory != nullptr
                              ? memory->grid || memory->engine == to_string(Engine::General)
                              : !is_a_tiny_tree(fabric);
    const std::optional<Embedding> embedding = eligible ? find_grid(fabric, memory) : std::nullopt;
    if (!embedding) return {false};
    const std::string obstacle = obstacle_to_dimension_order(fabric, *embedding, lanes);
    if (!obstacle.empty()) return {false, "dimension order is out, as " + obstacle};
    if (memory == nullptr || memory->engine != to_string(Engine::DimensionOrder)) {
        // Only a cable's coming is cause to take over from balanced tables.
        if (memory != nullptr && memory->engine != to_string(Engine::Plain) &&
            !Overlay(memory->installed, fabric).change().added)
            return {false};
        if (general_beats_dimension_order(request, *embedding, lanes))
            return {false, "dimension order would balance this grid less well"};
    }
    return {true, "dimension order gives a grid its shortest paths"};
}

Suitability judge_general(const Request& request, unsigned lanes, const Memory* memory) {
    if (memory != nullptr && memory->engine != to_string(Engine::Plain))
        return {memory->engine != to_string(Engine::Tree),
                memory->engine == to_string(Engine::DimensionOrder)
                    ? ""
                    : "the earlier tables are that engine's"};
    const Fabric& fabric = request.fabric;
    const bool direct =
        is_direct(fabric) || (!is_a_tiny_tree(fabric) && find_grid(fabric, nullptr));
    if (!direct && has_levels(SwitchGraph(fabric))) return {false, "the switches form levels"};
    if (direct && fabric.switch_count() > small_fabric)
        return {true, "the switches form no levels"};
    const UnicastRouting by_general = route_general(request, lanes, Effort::FirstDraft);
    const Strain by_tree = route_tree(request, Effort::FirstDraft).strain;
    // Hosts that are too few to strain any link cannot tell the engines apart.
    const bool wins = by_general.strain.peak < lead_due_from_general * by_tree.peak ||
                      (by_general.lanes.count > 1 && by_general.strain.peak <= by_tree.peak) ||
                      fabric.host_count() < fabric.switch_count() / 2;
    return {wins,
            fmt::format(
                "in a first draft the busiest link has a load of {:.0f} by the general engine and "
                "{:.0f} by the tree engine",
                by_general.strain.peak, by_tree.peak)};
}

}  // namespace ibweave
