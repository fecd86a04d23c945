#include "subnet/methods.hpp"

#include "multicast/plain_tree.hpp"
#include "multicast/tree_planner.hpp"
#include "unicast/mlid_engine.hpp"
#include "unicast/plain_engine.hpp"
#include "unicast/tree_engine.hpp"
#include "unicast/tree_repair.hpp"

namespace ibweave {

Methods standard_methods(const Settings& settings) {
    const Workers workers(settings.threads);
    const auto mlid = [=](const Fabric& fabric, const LidMap& lids) {
        return route_mlid(fabric, lids, workers);
    };
    const auto tree = [=](const Fabric& fabric, const LidMap& lids) {
        return route_tree(fabric, lids, settings.ignore_speeds, workers);
    };
    const auto repairs = [=](const Fabric& fabric, const LidMap& lids, const Memory& memory) {
        return repairs_of_tree(fabric, lids, memory, settings.ignore_speeds, workers);
    };
    const auto plain = [](const TreePlanner& planner, const Group& group) {
        return plain_tree(planner.fabric(), planner.rank(), group);
    };

    Methods methods{.multicast = {{"balanced", &TreePlanner::plan}, {"plain", plain}}};
    if (settings.engine == Engine::Mlid) methods.unicast.push_back({Engine::Mlid, mlid});
    if (settings.engine != Engine::Plain) methods.unicast.push_back({Engine::Tree, tree, repairs});
    methods.unicast.push_back({Engine::Plain, route_plain});
    return methods;
}

}  // namespace ibweave
