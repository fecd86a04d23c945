#pragma once

#include "theses/hypercube/adjacency.hpp"

#include <optional>
#include <string_view>

namespace ibweave {

struct Classification {
    unsigned least_degree = 0;
    unsigned most_degree = 0;
    std::size_t edges = 0;
    std::size_t node_orbits = 0;  ///< Sets of nodes that look alike.
    std::size_t edge_orbits = 0;
    unsigned diameter = 0;
    unsigned connectivity = 0;

    bool is_regular() const { return least_degree == most_degree; }
    bool is_vertex_transitive() const { return node_orbits == 1; }
    bool is_edge_transitive() const { return edge_orbits <= 1; }
    /// "I" to "VI".
    std::string_view type() const;
};

/// `graph` must be connected.
Classification classify(const Adjacency& graph);

/// For each node of `one`, the node of `other` that it corresponds to.
std::optional<std::vector<Node>> find_isomorphism(const Adjacency& one, const Adjacency& other);

}  // namespace ibweave
