#pragma once

#include "topology/switch_graph.hpp"

namespace ibweave {

/// Cables on which two orders of the switches allow the same routes, and one of those orders.
/// Every switch but the first has an earlier neighbour among them.
struct CommonGround {
    SwitchGraph cables;
    Ranks rank;
};

/// Leads from one order to another through a chain of orders, and gives the common ground of each
/// with the next. In both, every switch but the first must have an earlier neighbour in `graph`.
std::vector<CommonGround> steps_between(const Fabric& fabric, const SwitchGraph& graph, Ranks from,
                                        const Ranks& to);

}  // namespace ibweave
