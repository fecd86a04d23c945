#include "theses/hypercube/symmetry.hpp"

#include "support/disjoint_sets.hpp"
#include "support/sequences.hpp"
#include "theses/hypercube/automorphisms.hpp"
#include "theses/hypercube/connectivity.hpp"

#include <algorithm>

namespace ibweave {

// The six types of symmetry.
//
// Idea. bliss finds generators of the automorphism group. Joining each node and each edge with its
// image under every generator gives the orbits. Nodes of one orbit are equally far from the rest,
// so the diameter needs one search for each orbit.
//
// Cost. That of bliss, and a look at the edges of the nodes that each generator moves.

namespace {

class Orbits {
public:
    explicit Orbits(const Adjacency& graph)
        : graph_(graph),
          first_arc_(first_arcs(graph)),
          nodes_(graph.size()),
          arcs_(first_arc_.back()),
          edge_orbits_(first_arc_.back() / 2) {}

    void add_generator(const unsigned* image) {
        for (Node node = 0; node < graph_.size(); ++node) {
            if (image[node] == node) continue;
            nodes_.join(node, image[node]);
            for (const Node neighbour : graph_[node])
                edge_orbits_ -=
                    arcs_.join(edge(node, neighbour), edge(image[node], image[neighbour])) ? 1 : 0;
        }
    }

    bool leads_its_orbit(Node node) { return nodes_.leader(node) == node; }
    std::size_t edge_count() const { return first_arc_.back() / 2; }
    std::size_t edge_orbits() const { return edge_orbits_; }

private:
    static std::vector<std::uint32_t> first_arcs(const Adjacency& graph) {
        std::vector<std::uint32_t> first{0};
        for (const auto& neighbours : graph)
            first.push_back(first.back() + static_cast<std::uint32_t>(neighbours.size()));
        return first;
    }

    /// An edge is known by its arc from the lower node.
    std::uint32_t edge(Node one, Node other) const {
        const std::vector<Node>& neighbours = graph_[std::min(one, other)];
        return first_arc_[std::min(one, other)] +
               static_cast<std::uint32_t>(
                   std::ranges::lower_bound(neighbours, std::max(one, other)) - neighbours.begin());
    }

    const Adjacency& graph_;
    std::vector<std::uint32_t> first_arc_;
    DisjointSets nodes_;
    DisjointSets arcs_;
    std::size_t edge_orbits_;
};

}  // namespace

std::string_view Classification::type() const {
    if (is_vertex_transitive()) return is_edge_transitive() ? "I" : "II";
    if (is_regular()) return is_edge_transitive() ? "III" : "IV";
    return is_edge_transitive() ? "V" : "VI";
}

Classification classify(const Adjacency& graph) {
    Orbits orbits(graph);
    for_each_generator(graph, [&](const unsigned* image) { orbits.add_generator(image); });

    Classification result{.least_degree = no_index,
                          .edges = orbits.edge_count(),
                          .edge_orbits = orbits.edge_orbits(),
                          .connectivity = node_connectivity(graph)};
    for (Node node = 0; node < graph.size(); ++node) {
        if (!orbits.leads_its_orbit(node)) continue;
        const auto degree = static_cast<unsigned>(graph[node].size());
        ++result.node_orbits;
        result.least_degree = std::min(result.least_degree, degree);
        result.most_degree = std::max(result.most_degree, degree);
        result.diameter = std::max(result.diameter, std::ranges::max(distances_from(graph, node)));
    }
    return result;
}

std::optional<std::vector<Node>> find_isomorphism(const Adjacency& one, const Adjacency& other) {
    std::vector image = indices(one.size());
    if (one == other) return image;
    if (one.size() != other.size()) return std::nullopt;
    const std::vector<Node> by_name = inverse_permutation(canonical_names(other));
    std::ranges::transform(canonical_names(one), image.begin(),
                           [&](Node name) { return by_name[name]; });
    return renamed(one, image) == other ? std::optional(image) : std::nullopt;
}

}  // namespace ibweave
