#include "theses/hypercube/adjacency.hpp"

#include "support/sequences.hpp"

#include <algorithm>

namespace ibweave {

Adjacency adjacency_of(const Graph& graph) {
    Adjacency result(graph.nodes.size());
    for (const auto& [one, other] : graph.edges) {
        result[one].push_back(other);
        result[other].push_back(one);
    }
    for (std::vector<Node>& neighbours : result) sort_and_drop_repeats(neighbours);
    return result;
}

Adjacency adjacency_of(const Fabric& fabric) {
    Graph graph{std::vector<Graph::Node>(fabric.switch_count())};
    for (const Link& link : fabric.links()) {
        if (link.leads_to_switch() && link.owner < link.peer_switch)
            graph.edges.emplace_back(link.owner, link.peer_switch);
    }
    return adjacency_of(graph);
}

bool are_joined(const Adjacency& graph, Node one, Node other) {
    return std::ranges::binary_search(graph[one], other);
}

std::vector<unsigned> distances_from(const Adjacency& graph, Node start) {
    std::vector<unsigned> distance(graph.size(), no_index);
    distance[start] = 0;
    std::vector<Node> found{start};
    for (std::size_t next = 0; next < found.size(); ++next) {
        for (const Node neighbour : graph[found[next]]) {
            if (distance[neighbour] != no_index) continue;
            distance[neighbour] = distance[found[next]] + 1;
            found.push_back(neighbour);
        }
    }
    return distance;
}

Adjacency renamed(const Adjacency& graph, const std::vector<Node>& names) {
    Adjacency result(graph.size());
    for (Node node = 0; node < graph.size(); ++node) {
        for (const Node neighbour : graph[node]) result[names[node]].push_back(names[neighbour]);
        std::ranges::sort(result[names[node]]);
    }
    return result;
}

}  // namespace ibweave
