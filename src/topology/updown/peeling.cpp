// An order for networks that have no top.
//
// Idea. A route may not pass through a switch between two earlier neighbours, so a switch forbids
// the square of their number in turns. The last place therefore goes to the switch with the fewest
// cables to those still unplaced, again and again. That spreads the forbidden turns evenly, where a
// breadth-first order would drive all routes through its root.
//
// Where cabling or hosts are uneven, so is the worth of a turn. Given the traffic, the last place
// goes instead to the switch at which the least of it would be forbidden.
//
// Invariant. The unplaced switches stay connected.
//
// Cost. For each switch, a search that ends when its neighbours have met.

#include "topology/updown/peeling.hpp"

#include <set>
#include <tuple>

#include "support/sequences.hpp"
#include "topology/host_distances.hpp"

namespace ibweave {

namespace {

class Peeling {
public:
    Peeling(const SwitchGraph& graph, const TransitTraffic* transit, unsigned variant)
        : graph_(graph),
          transit_(transit),
          rank_(graph.switch_count(), no_index),
          cables_(rank_.size()),
          loss_(rank_.size()),
          bias_(rank_.size(), 1),
          tie_(indices(rank_.size())),
          mark_(rank_.size()) {
        std::mt19937_64 random(variant);
        shuffle_repeatably(tie_, random);
        for (SwitchIndex at = 0; at < rank_.size(); ++at) {
            for (const Bundle& bundle : graph.neighbours(at)) cables_[at] += bundle.count;
            if (variant > 0)
                bias_[at] +=
                    static_cast<float>(random() % 256) / 256 * static_cast<float>(1 + variant % 4);
            weigh(at);
            candidates_.insert(key(at));
        }
    }

    Ranks ranks() && {
        for (auto left = static_cast<std::uint32_t>(rank_.size()); left > 0;) {
            const SwitchIndex at = std::get<3>(candidates_.extract(candidates_.begin()).value());
            // One that holds the rest together comes up again when a neighbour has gone.
            if (!is_dispensable(at)) continue;
            rank_[at] = --left;
            for (const Bundle& bundle : graph_.neighbours(at)) {
                if (rank_[bundle.peer] != no_index) continue;
                candidates_.erase(key(bundle.peer));
                cables_[bundle.peer] -= bundle.count;
                weigh(bundle.peer);
                candidates_.insert(key(bundle.peer));
            }
        }
        return std::move(rank_);
    }

private:
    using Key = std::tuple<float, unsigned, std::uint32_t, SwitchIndex>;
    Key key(SwitchIndex at) const { return {loss_[at], cables_[at], tie_[at], at}; }

    void weigh(SwitchIndex at) {
        if (transit_ == nullptr) return;
        loss_[at] = bias_[at] * transit_->routes_among(
                                    at, [&](SwitchIndex peer) { return rank_[peer] == no_index; });
    }

    /// Whether its unplaced neighbours reach each other without it.
    bool is_dispensable(SwitchIndex at) {
        const std::uint32_t wanted = ++search_;
        const std::uint32_t seen = ++search_;
        std::vector<SwitchIndex> queue;
        unsigned missing = 0;
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (rank_[bundle.peer] != no_index) continue;
            mark_[bundle.peer] = queue.empty() ? seen : wanted;
            if (queue.empty())
                queue.push_back(bundle.peer);
            else
                ++missing;
        }
        mark_[at] = seen;
        for (std::size_t next = 0; next < queue.size() && missing > 0; ++next) {
            for (const Bundle& bundle : graph_.neighbours(queue[next])) {
                if (rank_[bundle.peer] != no_index || mark_[bundle.peer] == seen) continue;
                if (std::exchange(mark_[bundle.peer], seen) == wanted) --missing;
                queue.push_back(bundle.peer);
            }
        }
        return missing == 0;
    }

    const SwitchGraph& graph_;
    const TransitTraffic* transit_;
    Ranks rank_;
    std::vector<unsigned> cables_;  ///< By switch: to unplaced ones.
    std::vector<float> loss_;       ///< By switch: the traffic that placing it now would forbid.
    std::vector<float> bias_;       ///< By switch: what makes the variants differ.
    std::vector<std::uint32_t> tie_;
    std::set<Key> candidates_;
    std::vector<std::uint32_t> mark_;
    std::uint32_t search_ = 0;
};

}  // namespace

Ranks peel_ranks(const SwitchGraph& graph, unsigned variant) {
    return Peeling(graph, nullptr, variant).ranks();
}

Ranks peel_ranks(const TransitTraffic& transit, unsigned variant) {
    return Peeling(transit.graph(), &transit, variant).ranks();
}

Hierarchy peeled_hierarchy(const Fabric& fabric, const SwitchGraph& graph) {
    const Ranks rank = peel_ranks(graph);
    return {rank, rank, switches_with_hosts(fabric)};
}

}  // namespace ibweave
