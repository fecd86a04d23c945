// Keeps the nodes of a graph in an order while edges are added.
//
// Idea. An edge that leads forward in the order closes no cycle. For one that leads back, a search
// from its end looks for its start among the nodes in between. If it does not get there, all that
// it has found move behind the start (Marchetti-Spaccamela, Nanni and Rohnert, 1996).
//
// Invariant. Every edge of the graph leads forward in the order.
//
// Cost. A look-up for most edges, and else a search of the nodes between the two ends.

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/sequences.hpp"

namespace ibweave {

class AcyclicOrder {
public:
    using Node = std::uint32_t;

    /// The edges are the caller's to keep. Those that it has so far must lead forward in `order`.
    explicit AcyclicOrder(std::vector<Node> order)
        : order_(std::move(order)), place_(inverse_permutation(order_)), is_found_(order_.size()) {}

    bool leads_forward(Node from, Node to) const { return place_[from] < place_[to]; }

    /// For an edge that does not lead forward: makes it do so, unless it closes a cycle.
    /// `for_each_successor(node, visit)` must list the edges so far.
    template <typename Successors>
    bool put_behind(Node from, Node to, Successors for_each_successor) {
        const bool closes_a_cycle = search(to, from, for_each_successor);
        if (!closes_a_cycle) {
            const std::uint32_t first = place_[to];
            const std::uint32_t end = place_[from] + 1;
            std::stable_partition(order_.begin() + first, order_.begin() + end,
                                  [&](Node each) { return !is_found_[each]; });
            for (std::uint32_t place = first; place < end; ++place) place_[order_[place]] = place;
            steps_ += end - first;
        }
        for (const Node each : found_) is_found_[each] = false;
        return !closes_a_cycle;
    }

    /// The work of all searches so far.
    std::uint64_t steps() const { return steps_; }

private:
    /// Whether edges lead from `start` to `target`. If not, all that they reach before it is found.
    template <typename Successors>
    bool search(Node start, Node target, Successors for_each_successor) {
        found_.assign(1, start);
        is_found_[start] = true;
        for (std::size_t done = 0; done < found_.size() && !is_found_[target]; ++done) {
            for_each_successor(found_[done], [&](Node next) {
                ++steps_;
                if (place_[next] > place_[target] || is_found_[next]) return;
                is_found_[next] = true;
                found_.push_back(next);
            });
        }
        return is_found_[target];
    }

    std::vector<Node> order_;
    std::vector<std::uint32_t> place_;  ///< By node.
    std::vector<Node> found_;
    std::vector<bool> is_found_;
    std::uint64_t steps_ = 0;
};

}  // namespace ibweave
