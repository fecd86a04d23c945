#pragma once

#include "tables/routing_state.hpp"
#include "topology/recognise/mport_tree.hpp"

namespace ibweave {

/// The fabric with the labels of the tree that the state's home routes were made for, so that no
/// loss changes any. If it has cables that those do not know, it is recognised afresh, which throws
/// RoutingError unless it is an m-port n-tree.
MportTree known_tree(const Fabric& fabric, const UnicastState& state);

}  // namespace ibweave
