#include "theses/hypercube/labelling.hpp"

#include "support/sequences.hpp"
#include "theses/hypercube/symmetry.hpp"

#include <algorithm>
#include <iterator>

namespace ibweave {

// Recognises hypercube variants.
//
// Idea. There is one extensible hypercube of each size, so that is an isomorphism test. A flexible
// one is known once its twins are. A node and its twin close a triangle with each neighbour that
// has none, and the pairs of twins next to them follow from there. With each pair taken as one
// node, a hypercube is left, where a node's label is the union of the labels one step nearer to
// node 0.
//
// Invariant. The labels are only a guess until the graph that they stand for equals the cabling.
//
// Cost. The common neighbours of the ends of each edge.

namespace {

std::vector<Node> common_neighbours(const Adjacency& graph, Node one, Node other) {
    std::vector<Node> common;
    std::ranges::set_intersection(graph[one], graph[other], std::back_inserter(common));
    return common;
}

class TwinSearch {
public:
    explicit TwinSearch(const Adjacency& graph)
        : graph_(graph),
          twin_degree_(std::bit_width(graph.size())),
          original_(indices(graph.size())),
          paired_(graph.size()) {}

    /// By node: the one whose twin it is, or else itself.
    std::vector<Node> originals() && {
        pair_up(true);
        // What is left is a hypercube of triangles, whose corners are all alike.
        if (std::ranges::count(paired_, true) == 0) pair_up(false);
        return std::move(original_);
    }

private:
    void pair_up(bool only_if_certain) {
        for (auto twin = static_cast<Node>(graph_.size()); twin-- > 0;) {
            for (const Node node : graph_[twin]) {
                if (!may_pair(node, twin)) continue;
                const std::vector<Node> corners = common_neighbours(graph_, node, twin);
                if (corners.size() > 1 ||
                    (corners.size() == 1 &&
                     (!only_if_certain || graph_[corners[0]].size() > twin_degree_)))
                    spread(node, twin);
            }
        }
    }

    bool may_pair(Node node, Node twin) const {
        return !paired_[node] && !paired_[twin] && graph_[node].size() == twin_degree_ &&
               graph_[twin].size() == twin_degree_;
    }

    void spread(Node first, Node first_twin) {
        std::vector<Node> pending;
        const auto pair = [&](Node node, Node twin) {
            paired_[node] = paired_[twin] = true;
            original_[twin] = node;
            pending.push_back(twin);
        };
        for (pair(first, first_twin); !pending.empty();) {
            const Node twin = pending.back();
            pending.pop_back();
            for (const Node next : graph_[original_[twin]]) {
                if (are_joined(graph_, next, twin)) continue;
                for (const Node next_twin : common_neighbours(graph_, next, twin)) {
                    if (may_pair(next, next_twin)) pair(next, next_twin);
                }
            }
        }
    }

    const Adjacency& graph_;
    std::size_t twin_degree_;
    std::vector<Node> original_;
    std::vector<bool> paired_;
};

/// By node. The originals must form a hypercube for these to mean anything.
std::vector<unsigned> guess_labels(const Adjacency& graph, const std::vector<Node>& original,
                                   unsigned base) {
    std::vector<unsigned> labels(graph.size(), no_index);
    std::vector<Node> found{original[0]};
    labels[original[0]] = 0;
    for (std::size_t next = 0; next < found.size(); ++next) {
        const unsigned label = labels[found[next]];
        for (const Node node : graph[found[next]]) {
            if (original[node] != node) continue;
            if (labels[node] == no_index) {
                labels[node] = next == 0 ? 1U << (found.size() - 1) % 31 : label;
                found.push_back(node);
            } else if (std::popcount(labels[node]) >= std::popcount(label)) {
                labels[node] |= label;
            }
        }
    }
    for (Node node = 0; node < graph.size(); ++node) {
        if (original[node] != node) labels[node] = labels[original[node]] | base;
    }
    return labels;
}

}  // namespace

Node LabelledCube::node_labelled(unsigned label) const {
    const auto found = std::ranges::lower_bound(labels, label);
    return found != labels.end() && *found == label ? static_cast<Node>(found - labels.begin())
                                                    : no_index;
}

std::optional<LabelledCube> recognise_extensible_hypercube(const Adjacency& graph) {
    const auto size = static_cast<unsigned>(graph.size());
    if (size < 2) return std::nullopt;
    LabelledCube cube{adjacency_of(extensible_hypercube(size)), extensible_hypercube_labels(size)};
    std::optional<std::vector<Node>> image = find_isomorphism(cube.graph, graph);
    if (!image) return std::nullopt;
    cube.switches = std::move(*image);
    return cube;
}

std::optional<LabelledCube> recognise_flexible_hypercube(const Adjacency& graph) {
    const unsigned base = std::bit_floor(static_cast<unsigned>(graph.size()));
    const std::vector<unsigned> labels = guess_labels(graph, TwinSearch(graph).originals(), base);
    LabelledCube cube{.labels = labels, .switches = indices(graph.size())};
    std::ranges::sort(cube.switches, {}, [&](Node node) { return labels[node]; });
    std::ranges::sort(cube.labels);
    if (base < 2 || cube.labels[base - 1] != base - 1 || cube.labels.back() >= 2 * base ||
        std::ranges::adjacent_find(cube.labels) != cube.labels.end())
        return std::nullopt;

    std::vector<unsigned> twinned(cube.labels.begin() + base, cube.labels.end());
    for (unsigned& label : twinned) label -= base;
    cube.graph = adjacency_of(flexible_hypercube(std::countr_zero(base), twinned));
    return renamed(graph, inverse_permutation(cube.switches)) == cube.graph
               ? std::optional(std::move(cube))
               : std::nullopt;
}

}  // namespace ibweave
