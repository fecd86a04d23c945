#include "theses/hypercube/placement.hpp"

#include "support/errors.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace ibweave {

PlacementCost check_placement(const Adjacency& graph, const std::vector<Health>& health,
                              const Placement& placement) {
    const std::size_t ranks = placement.nodes.size();
    if (ranks == 0 || !std::has_single_bit(ranks + 1) || placement.paths.size() != ranks)
        throw RoutingError("{} ranks make no complete binary tree", ranks);
    PlacementCost cost{.expansion = static_cast<double>(graph.size()) / static_cast<double>(ranks)};
    std::vector<unsigned> ranks_on(graph.size());
    std::map<std::pair<Node, Node>, unsigned> paths_on;
    for (std::size_t rank = 0; rank < ranks; ++rank) {
        const auto require = [&](bool holds, const char* otherwise) {
            if (!holds) throw RoutingError("rank {} {}", rank, otherwise);
        };
        const Node node = placement.nodes[rank];
        require(health.at(node) == Health::Sound, "is on a faulty node");
        cost.load = std::max(cost.load, ++ranks_on[node]);
        if (rank == 0) continue;
        const std::vector<Node>& path = placement.paths[rank];
        require(
            !path.empty() && path.front() == placement.nodes[(rank - 1) / 2] && path.back() == node,
            "has no path from its parent");
        cost.dilation = std::max(cost.dilation, static_cast<unsigned>(path.size() - 1));
        for (std::size_t hop = 1; hop < path.size(); ++hop) {
            require(are_joined(graph, path[hop - 1], path[hop]),
                    "has a path where there is no link");
            require(health[path[hop]] != Health::Dead, "has a path through a dead node");
            cost.congestion =
                std::max(cost.congestion, ++paths_on[std::minmax(path[hop - 1], path[hop])]);
        }
    }
    return cost;
}

}  // namespace ibweave
