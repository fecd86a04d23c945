#pragma once

#include "topology/updown/hierarchy.hpp"
#include "topology/updown/transit_traffic.hpp"

namespace ibweave {

/// By switch: its place in an order that suits a network without levels. Every switch but the first
/// has an earlier neighbour. Each `variant` is another such order.
Ranks peel_ranks(const SwitchGraph& graph, unsigned variant = 0);

/// Such an order that forbids little of the traffic. Variants after the first forbid a little more.
Ranks peel_ranks(const TransitTraffic& transit, unsigned variant);

/// The first of those orders, in the form that the tree engine's phases take.
Hierarchy peeled_hierarchy(const Fabric& fabric, const SwitchGraph& graph);

}  // namespace ibweave
