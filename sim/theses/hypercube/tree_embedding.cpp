#include "theses/hypercube/tree_embedding.hpp"

#include "support/sequences.hpp"

#include <algorithm>
#include <set>

namespace ibweave {

// A complete binary tree in a faulty Flexible Hypercube.
//
// Idea. A binary tree whose root is stretched over two nodes spans a hypercube (Leighton, 1992).
// The twins are left over as spares. A rank on a faulty node moves to the first spare from which
// short paths over unused links reach its parent and children.
//
// Invariant. No link carries two paths, no path is longer than four, and no node has two ranks.
//
// Cost. Three searches of depth four for each spare that is tried.

namespace {

constexpr unsigned longest_path = 4;

using Edge = std::pair<Node, Node>;

/// The root is node 0. Its second child lies beyond `relay`.
struct DoubleRootedTree {
    std::set<Edge> edges{{0, 1}, {0, 2}, {2, 3}};
    Node child = 1;
    Node relay = 2;

    /// Joins the tree to a copy in the nodes from `size` on, whose two special bits are swapped.
    void double_from(Node size) {
        const auto copy = [&](Node node) {
            return size +
                   (std::popcount(node & (child | relay)) == 1 ? node ^ child ^ relay : node);
        };
        for (const auto& [one, other] : std::set(edges))
            edges.insert(std::minmax(copy(one), copy(other)));
        edges.erase({0, child});
        edges.erase({size, size + relay});
        for (const Node node : {Node{0}, child, relay}) edges.insert({node, node + size});
        child = std::exchange(relay, size);
    }
};

Placement span_hypercube(unsigned size) {
    Placement placement{{0}, {{}}};
    if (size < 4) return placement;
    DoubleRootedTree tree;
    for (Node half = 4; half < size; half *= 2) tree.double_from(half);
    const Adjacency graph =
        adjacency_of(Graph{std::vector<Graph::Node>(size), {tree.edges.begin(), tree.edges.end()}});
    placement = {{0, tree.child, graph[tree.relay].back()},
                 {{}, {0, tree.child}, {0, tree.relay, graph[tree.relay].back()}}};
    for (std::size_t rank = 1; rank < placement.nodes.size(); ++rank) {
        const Node node = placement.nodes[rank];
        for (const Node next : graph[node]) {
            if (next == placement.paths[rank].rbegin()[1]) continue;
            placement.nodes.push_back(next);
            placement.paths.push_back({node, next});
        }
    }
    return placement;
}

class TreeRepairer {
public:
    TreeRepairer(const LabelledCube& cube, const std::vector<Health>& health)
        : cube_(cube),
          health_(health),
          placement_(span_hypercube(cube.base())),
          rank_on_(cube.graph.size(), no_index) {
        for (std::uint32_t rank = 0; rank < placement_.nodes.size(); ++rank) {
            rank_on_[placement_.nodes[rank]] = rank;
            mark(placement_.paths[rank], true);
        }
    }

    std::optional<Placement> repair(SpareOrder order) && {
        for (Node node = 0; node < cube_.base(); ++node) {
            if (health_[node] == Health::Sound || rank_on_[node] == no_index) continue;
            if (std::ranges::none_of(
                    order == SpareOrder::BitOrdering ? spares_by_bit(node) : spares_nearby(node),
                    [&](Node spare) { return is_free(spare) && move(rank_on_[node], spare); }))
                return std::nullopt;
        }
        // The root's second edge is the only one that passes through a node from the start.
        if (placement_.paths.size() > 2 && health_[placement_.paths[2][1]] == Health::Dead &&
            !reroute({2}))
            return std::nullopt;
        return std::move(placement_);
    }

private:
    bool is_free(Node spare) const {
        return spare != no_index && spare >= cube_.base() && health_[spare] == Health::Sound &&
               rank_on_[spare] == no_index;
    }

    std::vector<Node> spares_by_bit(Node node) const {
        std::vector<Node> spares{cube_.node_labelled(cube_.base() + node)};
        for (unsigned bit = cube_.base() / 2; bit > 0; bit /= 2)
            spares.push_back(cube_.node_labelled(cube_.base() + (node ^ bit)));
        return spares;
    }

    std::vector<Node> spares_nearby(Node node) const {
        std::vector<Node> spares;
        for (const Node neighbour : cube_.graph[node]) {
            spares.push_back(neighbour);
            std::ranges::copy(cube_.graph[neighbour], std::back_inserter(spares));
        }
        sort_and_drop_repeats(spares);
        std::stable_partition(spares.begin(), spares.end(),
                              [&](Node spare) { return are_joined(cube_.graph, node, spare); });
        return spares;
    }

    bool move(std::uint32_t rank, Node spare) {
        std::vector<std::size_t> edges;
        for (const std::size_t end : {rank, 2 * rank + 1, 2 * rank + 2}) {
            if (end > 0 && end < placement_.nodes.size()) edges.push_back(end);
        }
        const Node home = std::exchange(placement_.nodes[rank], spare);
        if (!reroute(edges)) {
            placement_.nodes[rank] = home;
            return false;
        }
        std::swap(rank_on_[home], rank_on_[spare]);
        return true;
    }

    /// Finds new paths to all of `ranks` from their parents, or changes nothing.
    bool reroute(const std::vector<std::size_t>& ranks) {
        std::vector<std::vector<Node>> paths;
        for (const std::size_t rank : ranks) mark(placement_.paths[rank], false);
        for (const std::size_t rank : ranks)
            mark(paths.emplace_back(
                     find_path(placement_.nodes[(rank - 1) / 2], placement_.nodes[rank])),
                 true);
        const bool found = std::ranges::none_of(paths, &std::vector<Node>::empty);
        for (const std::vector<Node>& path : paths) mark(path, false);
        for (std::size_t index = 0; index < ranks.size(); ++index) {
            if (found) placement_.paths[ranks[index]] = paths[index];
            mark(placement_.paths[ranks[index]], true);
        }
        return found;
    }

    std::vector<Node> find_path(Node from, Node to) const {
        std::vector<std::vector<Node>> paths{{from}};
        std::set<Node> seen{from};
        for (std::size_t index = 0; index < paths.size() && paths[index].size() <= longest_path;
             ++index) {
            const Node last = paths[index].back();
            for (const Node next : cube_.graph[last]) {
                if (used_.contains(std::minmax(last, next)) ||
                    (next != to && health_[next] == Health::Dead) || !seen.insert(next).second)
                    continue;
                paths.push_back(paths[index]);
                paths.back().push_back(next);
                if (next == to) return paths.back();
            }
        }
        return {};
    }

    void mark(const std::vector<Node>& path, bool used) {
        for (std::size_t hop = 1; hop < path.size(); ++hop) {
            used_.erase(std::minmax(path[hop - 1], path[hop]));
            if (used) used_.insert(std::minmax(path[hop - 1], path[hop]));
        }
    }

    const LabelledCube& cube_;
    const std::vector<Health>& health_;
    Placement placement_;
    std::vector<std::uint32_t> rank_on_;  ///< By node.
    std::set<Edge> used_;
};

}  // namespace

std::optional<Placement> embed_binary_tree(const LabelledCube& cube,
                                           const std::vector<Health>& health, SpareOrder order) {
    return TreeRepairer(cube, health).repair(order);
}

}  // namespace ibweave
