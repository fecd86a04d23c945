#pragma once

#include "theses/hypercube/adjacency.hpp"

namespace ibweave {

enum class Health : std::uint8_t {
    Sound,
    Faulty,  ///< It cannot take a rank, but still passes messages on.
    Dead,
};

/// A complete binary tree laid into a graph. Rank r has the children 2r + 1 and 2r + 2.
struct Placement {
    std::vector<Node> nodes;               ///< By rank.
    std::vector<std::vector<Node>> paths;  ///< By rank: from its parent's node to its own.
};

struct PlacementCost {
    unsigned dilation = 0;    ///< The longest path.
    unsigned congestion = 0;  ///< The most paths on one link.
    unsigned load = 0;        ///< The most ranks on one node.
    double expansion = 0;     ///< Nodes for each rank.
};

/// Shares no code with the search. Throws RoutingError if this is no embedding.
PlacementCost check_placement(const Adjacency& graph, const std::vector<Health>& health,
                              const Placement& placement);

}  // namespace ibweave
