// Keeps the order of the switches when a fault has left one with no earlier neighbour.
//
// Idea. Routes depend only on which end of each cable is the earlier. So the switches are placed in
// their old order, and one waits as long as it has no placed neighbour or a formerly earlier
// neighbour is waiting: no cable is turned round that way. When all that are left wait, the first
// of them is fetched along the path that turns the fewest cables, and placing goes on. For a bridge
// that has lost a cable, the path is one of its siblings, which then bridges just that plane.
//
// A switch that has lost its way up may also begin the order. That is better if more switches hang
// below it than below the old first one, so both orders are offered, the likelier first.
//
// Invariant. Every placed switch but the first has a neighbour that was placed before it.
//
// Cost. A pass over the links and two searches for each switch that has lost its way up.

#include "topology/updown/rank_repair.hpp"

#include <algorithm>
#include <map>
#include <queue>

#include "support/sequences.hpp"

namespace ibweave {

namespace {

/// The old order without gaps, and with the new switches in it.
std::vector<SwitchIndex> wanted_order(const SwitchGraph& graph, std::span<const std::uint32_t> old,
                                      std::span<const std::uint32_t> depth) {
    std::vector<std::uint32_t> place(old.begin(), old.end());
    const std::vector<SwitchIndex> top_down = inverse_permutation(depth);
    for (auto at = top_down.rbegin(); at != top_down.rend(); ++at) {
        if (old[*at] != no_index) continue;
        for (const Bundle& bundle : graph.neighbours(*at)) {
            if (depth[bundle.peer] > depth[*at])
                place[*at] = std::min(place[*at], place[bundle.peer]);
        }
    }
    return sorted_indices(old.size(), {}, [&](SwitchIndex at) {
        return std::tuple(place[at], old[at] != no_index, depth[at]);
    });
}

class Reordering {
public:
    Reordering(const SwitchGraph& graph, std::span<const SwitchIndex> wanted, SwitchIndex first)
        : graph_(graph),
          wanted_rank_(inverse_permutation(wanted)),
          waiting_(wanted.begin(), wanted.end()),
          rank_(wanted.size(), no_index) {
        place(first);
        for (place_those_ready(); !waiting_.empty(); place_those_ready()) fetch(waiting_.front());
    }

    const Ranks& rank() const { return rank_; }

private:
    bool placed(SwitchIndex at) const { return rank_[at] != no_index; }
    void place(SwitchIndex at) { rank_[at] = placed_count_++; }

    /// The cables that would be turned round if the switch were placed now.
    unsigned cables_turned(SwitchIndex at) const {
        unsigned cables = 0;
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (!placed(bundle.peer) && wanted_rank_[bundle.peer] < wanted_rank_[at])
                cables += bundle.count;
        }
        return cables;
    }

    void place_those_ready() {
        for (const SwitchIndex at : waiting_) {
            if (placed(at) || cables_turned(at) > 0) continue;
            if (std::ranges::any_of(graph_.neighbours(at),
                                    [&](const Bundle& bundle) { return placed(bundle.peer); }))
                place(at);
        }
        std::erase_if(waiting_, [&](SwitchIndex at) { return placed(at); });
    }

    /// Dijkstra's search from `orphan` to the nearest placed switch. Ties go to the old order.
    void fetch(SwitchIndex orphan) {
        using Way = std::tuple<unsigned, std::uint32_t, SwitchIndex, SwitchIndex>;
        std::priority_queue<Way, std::vector<Way>, std::greater<>> ways;
        std::map<SwitchIndex, SwitchIndex> towards_orphan;
        ways.emplace(0, 0, orphan, orphan);
        while (!placed(std::get<2>(ways.top()))) {
            const auto [cost, tie, at, from] = ways.top();
            ways.pop();
            if (!towards_orphan.emplace(at, from).second) continue;
            const unsigned onward = cost + cables_turned(at);
            for (const Bundle& bundle : graph_.neighbours(at)) {
                if (!towards_orphan.contains(bundle.peer))
                    ways.emplace(onward, wanted_rank_[bundle.peer], bundle.peer, at);
            }
        }
        for (SwitchIndex at = std::get<3>(ways.top()); !placed(at); at = towards_orphan[at])
            place(at);
    }

    const SwitchGraph& graph_;
    std::vector<std::uint32_t> wanted_rank_;
    std::vector<SwitchIndex> waiting_;
    Ranks rank_;
    std::uint32_t placed_count_ = 0;
};

/// Those with no earlier neighbour, the first switch among them, each with the number of switches
/// that it reaches by steps down.
std::vector<std::pair<SwitchIndex, std::size_t>> summits(const SwitchGraph& graph,
                                                         std::span<const SwitchIndex> order) {
    const Ranks rank = inverse_permutation(order);
    std::vector<std::pair<SwitchIndex, std::size_t>> found;
    std::vector<SwitchIndex> reached_from(order.size(), no_index);
    for (const SwitchIndex summit : order) {
        if (reached_from[summit] != no_index) continue;
        std::vector<SwitchIndex> below{summit};
        for (std::size_t next = 0; next < below.size(); ++next) {
            for (const Bundle& bundle : graph.neighbours(below[next])) {
                if (rank[bundle.peer] > rank[below[next]] &&
                    std::exchange(reached_from[bundle.peer], summit) != summit)
                    below.push_back(bundle.peer);
            }
        }
        found.emplace_back(summit, below.size());
    }
    return found;
}

}  // namespace

std::vector<Ranks> repair_ranks(const SwitchGraph& graph, std::span<const std::uint32_t> old,
                                std::span<const std::uint32_t> depth) {
    const std::vector<SwitchIndex> wanted = wanted_order(graph, old, depth);
    const auto found = summits(graph, wanted);
    if (found.size() == 1) return {inverse_permutation(wanted)};
    const auto [other, reach] = std::ranges::max(std::span(found).subspan(1), {},
                                                 [](const auto& summit) { return summit.second; });
    std::vector orders{Reordering(graph, wanted, wanted.front()).rank(),
                       Reordering(graph, wanted, other).rank()};
    if (reach > found.front().second) std::ranges::reverse(orders);
    return orders;
}

Ranks with_new_switches_last(const SwitchGraph& graph, Ranks old,
                             std::span<const std::uint32_t> depth) {
    for (SwitchIndex at = 0; at < old.size(); ++at) {
        if (old[at] == no_index) old[at] = most_switches + depth[at];
    }
    const std::vector<SwitchIndex> wanted = wanted_order(graph, old, depth);
    return Reordering(graph, wanted, wanted.front()).rank();
}

}  // namespace ibweave
