#pragma once

#include "subnet/methods.hpp"

namespace ibweave::testing {

/// `methods` with the results of the first few spoilt: a LID is dropped by the last switch, and a
/// tree lacks its last port.
inline Methods with_planted_faults(Methods methods, std::size_t unicast, std::size_t multicast) {
    std::erase_if(methods.unicast, [](const UnicastMethod& method) { return bool(method.judge); });
    for (UnicastMethod& method : std::span(methods.unicast).first(unicast)) {
        method.repairs = {};
        method.route = [sound = method.route](const Task& task) {
            UnicastRouting routing = sound(task);
            routing.tables.column(task.lids.block(0).base).back() = no_port;
            return routing;
        };
    }
    for (MulticastMethod& method : std::span(methods.multicast).first(multicast)) {
        method.build = [sound = method.build](const TreePlanner& planner, const Group& group) {
            MulticastTree tree = sound(planner, group);
            if (!tree.empty()) tree.pop_back();
            return tree;
        };
    }
    return methods;
}

}  // namespace ibweave::testing
