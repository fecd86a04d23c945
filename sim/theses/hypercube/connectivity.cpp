#include "theses/hypercube/connectivity.hpp"

#include "support/sequences.hpp"

#include <algorithm>

namespace ibweave {

// Node connectivity (Even, 1975).
//
// Idea. Put the nodes in any order, and let d be the least degree. A smaller cut either separates
// two of the first d nodes, or separates some later node from all those before it that are not in
// the cut. So it is enough to count disjoint paths between the first d, and from each other node
// to its predecessors.
//
// Cost. In a shuffled order the n-th of N nodes meets a predecessor after about N / n steps, so all
// the searches together look at about d² N log N edges.

namespace {

/// Finds paths from one node that share no other, each to a goal of its own.
class Fan {
public:
    explicit Fan(const Adjacency& graph)
        : graph_(graph), before_(graph.size(), no_index), came_from_(2 * graph.size(), no_index) {}

    /// How many there are, up to `most`.
    unsigned width(Node start, const std::vector<bool>& goals, unsigned most) {
        unsigned paths = 0;
        while (paths < most && add_path(start, goals)) ++paths;
        for (const Node node : used_) before_[node] = no_index;
        used_.clear();
        return paths;
    }

private:
    /// A node is split in two, so that the one path which may pass it is an edge's capacity.
    using Side = std::uint32_t;
    static Side entry(Node node) { return 2 * node; }
    static Side exit(Node node) { return 2 * node + 1; }

    bool add_path(Node start, const std::vector<bool>& goals) {
        came_from_[entry(start)] = came_from_[exit(start)] = exit(start);
        queue_ = {exit(start)};
        Side goal = no_index;
        for (std::size_t next = 0; next < queue_.size() && goal == no_index; ++next) {
            const Node node = queue_[next] / 2;
            if (queue_[next] == exit(node)) {
                leave(node);
            } else if (before_[node] == no_index && goals[node]) {
                goal = entry(node);
            } else {
                reach(exit(before_[node] == no_index ? node : before_[node]), entry(node));
            }
        }
        if (goal != no_index) reroute(start, goal);
        came_from_[entry(start)] = no_index;
        for (const Side side : queue_) came_from_[side] = no_index;
        return goal != no_index;
    }

    void leave(Node node) {
        for (const Node neighbour : graph_[node]) reach(entry(neighbour), exit(node));
        if (before_[node] != no_index) reach(entry(node), exit(node));
    }

    void reach(Side side, Side from) {
        if (came_from_[side] != no_index) return;
        came_from_[side] = from;
        queue_.push_back(side);
    }

    void reroute(Node start, Side goal) {
        for (Side side = goal; side != exit(start); side = came_from_[side]) {
            const Node node = side / 2;
            if (side != entry(node)) continue;
            before_[node] = came_from_[side] == exit(node) ? no_index : came_from_[side] / 2;
            used_.push_back(node);
        }
    }

    const Adjacency& graph_;
    std::vector<Node> before_;  ///< By node: its predecessor on the path that it lies on.
    std::vector<Side> came_from_;
    std::vector<Side> queue_;
    std::vector<Node> used_;
};

}  // namespace

unsigned node_connectivity(const Adjacency& graph) {
    std::vector order = indices(graph.size());
    std::mt19937_64 random(graph.size());
    shuffle_repeatably(order, random);

    const std::size_t least_degree = std::ranges::min(graph, {}, &std::vector<Node>::size).size();
    auto cut = static_cast<unsigned>(least_degree);
    Fan fan(graph);
    std::vector<bool> earlier(graph.size());
    for (std::size_t place = 0; place < least_degree; ++place) {
        std::vector<bool> neighbours(graph.size());
        for (const Node neighbour : graph[order[place]]) neighbours[neighbour] = true;
        for (const Node other : std::span(order).first(place)) {
            if (!neighbours[other]) cut = fan.width(other, neighbours, cut);
        }
        earlier[order[place]] = true;
    }
    for (const Node node : std::span(order).subspan(least_degree)) {
        cut = fan.width(node, earlier, cut);
        earlier[node] = true;
    }
    return cut;
}

}  // namespace ibweave
