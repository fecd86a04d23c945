#include "subnet/engine_choice.hpp"

#include "subnet/diagnosis.hpp"
#include "topology/lateral_links.hpp"
#include "unicast/dimension_order.hpp"

#include <fmt/format.h>

namespace ibweave {

namespace {

/// Up to here, routing a fabric twice to compare the results costs nothing worth saving.
constexpr SwitchIndex small_fabric = 64;

/// The tree engine's main paths are worth this much on the busiest link.
constexpr double lead_due_from_general = 0.95;

}  // namespace

Suitability judge_dimension_order(const Task& task, const Memory* memory) {
    const bool eligible = memory != nullptr
                              ? memory->grid || memory->engine == to_string(Engine::General)
                              : !is_a_tiny_tree(task.fabric);
    const std::optional<Embedding> embedding =
        eligible ? find_grid(task.fabric, memory) : std::nullopt;
    if (!embedding) return {false};
    const std::string obstacle = obstacle_to_dimension_order(task.fabric, *embedding, task.lanes);
    if (obstacle.empty()) return {true, "dimension order gives a grid its shortest paths"};
    return {false, "dimension order is out, as " + obstacle};
}

Suitability judge_general(const Task& task, const Memory* memory, const UnicastMethod& general,
                          const UnicastMethod& tree) {
    if (memory != nullptr && memory->engine != to_string(Engine::Plain))
        return {memory->engine != to_string(Engine::Tree),
                memory->engine == to_string(Engine::DimensionOrder)
                    ? ""
                    : "the earlier tables are that engine's"};
    const Fabric& fabric = task.fabric;
    const bool direct =
        is_direct(fabric) || (!is_a_tiny_tree(fabric) && find_grid(fabric, nullptr));
    if (!direct && has_levels(SwitchGraph(fabric))) return {false, "the switches form levels"};
    if (direct && fabric.switch_count() > small_fabric)
        return {true, "the switches form no levels"};
    const UnicastRouting by_general = general.route(task);
    const Strain by_tree = tree.route(task).strain;
    // Hosts that are too few to strain any link cannot tell the engines apart.
    const bool wins = by_general.strain.peak < lead_due_from_general * by_tree.peak ||
                      (by_general.lanes.count > 1 && by_general.strain.peak <= by_tree.peak) ||
                      fabric.host_count() < fabric.switch_count() / 2;
    return {wins, fmt::format("the busiest link has a load of {:.0f} by the general engine and "
                              "{:.0f} by the tree engine",
                              by_general.strain.peak, by_tree.peak)};
}

}  // namespace ibweave
