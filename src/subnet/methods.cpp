#include "subnet/methods.hpp"

#include "multicast/plain_tree.hpp"
#include "multicast/tree_planner.hpp"
#include "subnet/diagnosis.hpp"
#include "subnet/engine_choice.hpp"
#include "support/errors.hpp"
#include "unicast/dimension_order.hpp"
#include "unicast/general_engine.hpp"
#include "unicast/layered_routes.hpp"
#include "unicast/mlid_engine.hpp"
#include "unicast/plain_engine.hpp"
#include "unicast/prepared_repair.hpp"
#include "unicast/tree_engine.hpp"
#include "unicast/up_down_repair.hpp"

namespace ibweave {

namespace {

Request request_for(const Task& task, const Settings& settings) {
    return {task.fabric, task.lids, settings.ignore_speeds, Workers(settings.threads)};
}

/// The last resort's tables are not worth keeping, and those in dimension order keep to no rank.
std::optional<Repairs> repairs_on_one_lane(const Task& task, const Memory& memory,
                                           const Settings& settings, Order order) {
    if (memory.engine == to_string(Engine::Plain) ||
        memory.engine == to_string(Engine::DimensionOrder) || memory.lanes.count > 1)
        return std::nullopt;
    return up_down_repairs(task.fabric, task.lids, memory, settings.ignore_speeds,
                           Workers(settings.threads), order);
}

auto preparer(const Settings& settings, Order order) {
    return [=](const Task& task, const UnicastRouting& routing, const Memory& memory) {
        return routing.further_ranks.empty() && routing.lanes.count == 1
                   ? PreparedRepair::after({task.fabric, task.lids, memory, order,
                                            settings.ignore_speeds, Workers(settings.threads)},
                                           routing)
                   : nullptr;
    };
}

UnicastMethod tree_method(const Settings& settings) {
    return {Engine::Tree,
            [=](const Task& task) { return route_tree(request_for(task, settings)); },
            [=](const Task& task, const Memory& memory) {
                return repairs_on_one_lane(task, memory, settings, Order::Tree);
            },
            {},
            preparer(settings, Order::Tree)};
}

UnicastMethod general_method(const Settings& settings) {
    const Workers workers(settings.threads);
    return {
        Engine::General,
        [=](const Task& task) { return route_general(request_for(task, settings), task.lanes); },
        [=](const Task& task, const Memory& memory) -> std::optional<Repairs> {
            if (memory.planned().switches.front().further_ranks.empty())
                return repairs_on_one_lane(task, memory, settings, Order::Peeled);
            return repairs_of_layers(task.fabric, task.lids, memory, settings.ignore_speeds,
                                     workers);
        },
        {},
        preparer(settings, Order::Peeled)};
}

/// Its tables follow from the places, so a repair is a fresh routing that remembers those.
UnicastMethod dimension_order_method(const Settings& settings) {
    const auto route = [workers = Workers(settings.threads)](const Task& task,
                                                             const Memory* memory) {
        const std::optional<Embedding> embedding = find_grid(task.fabric, memory);
        if (!embedding) throw RoutingError("the fabric is no torus, mesh or hypercube");
        return route_dimension_order(task.fabric, task.lids, *embedding, task.lanes, workers);
    };
    return {Engine::DimensionOrder, [=](const Task& task) { return route(task, nullptr); },
            [=](const Task& task, const Memory& memory) {
                return memory.grid ? std::optional(Repairs{
                                         .cautious = [=, &memory] { return route(task, &memory); }})
                                   : std::nullopt;
            }};
}

std::vector<UnicastMethod> unicast_methods(const Settings& settings) {
    UnicastMethod grid = dimension_order_method(settings);
    UnicastMethod general = general_method(settings);
    const UnicastMethod tree = tree_method(settings);
    const UnicastMethod plain{Engine::Plain,
                              [](const Task& task) { return route_plain(task.fabric, task.lids); }};
    const auto mlid = [workers = Workers(settings.threads)](const Task& task) {
        return route_mlid(task.fabric, task.lids, workers);
    };
    switch (settings.engine) {
        case Engine::Tree:
            return {tree, plain};
        case Engine::Mlid:
            return {{Engine::Mlid, mlid}, tree, plain};
        case Engine::DimensionOrder:
            return {grid, general, plain};
        case Engine::General:
            return {general, plain};
        case Engine::Plain:
            return {plain};
        case Engine::Auto:
            break;
    }
    grid.judge = [settings](const Task& task, const Memory* memory) {
        return judge_dimension_order(request_for(task, settings), task.lanes, memory);
    };
    general.judge = [settings](const Task& task, const Memory* memory) {
        return judge_general(request_for(task, settings), task.lanes, memory);
    };
    return {grid, general, tree, plain};
}

}  // namespace

Methods standard_methods(const Settings& settings) {
    const auto plain = [](const TreePlanner& planner, const Group& group) {
        return plain_tree(planner.fabric(), planner.graph(), planner.rank(), group);
    };
    return {unicast_methods(settings), {{"balanced", &TreePlanner::plan}, {"plain", plain}}};
}

}  // namespace ibweave
