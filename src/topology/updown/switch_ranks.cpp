// One total order under which every switch can reach every other without a credit loop.
//
// Idea. Routes that never turn from down to up in some total order cannot close a loop. The tree's
// own order is not enough: two top switches have no common parent, and so no route. So the order is
// grown from one top switch, always by the highest switch next to those placed. When that one has
// parents still unplaced, a switch becomes a bridge: it is placed first, and its unplaced ancestors
// follow it, lowest first. They hang below it in the order, and reach the rest through it.
//
// Invariant. Between steps, every ancestor of a placed switch is placed, and a bridge's unplaced
// ancestors touch no placed switch. A path that climbs the tree into a bridge's ancestors can thus
// leave them only downwards, so the tree's own paths stay legal, but for those that both climb and
// descend among the ancestors of one bridge.
//
// Cost. One pass over the links for each bridge. A whole tree needs one for each lower level.

#include "topology/updown/switch_ranks.hpp"

#include <algorithm>
#include <set>

#include "support/sequences.hpp"

namespace ibweave {

namespace {

class Ranking {
public:
    Ranking(const Fabric& fabric, const SwitchGraph& graph, std::span<const std::uint32_t> depth)
        : fabric_(fabric),
          graph_(graph),
          depth_(depth),
          top_down_(inverse_permutation(depth)),
          rank_(depth.size(), no_index) {}

    std::vector<std::uint32_t> run() && {
        place(top_down_.front());
        while (!border_.empty()) {
            const SwitchIndex highest = top_down_[*border_.begin()];
            if (unplaced_parents(highest) == 0)
                place(highest);
            else
                place_with_ancestors(best_bridge());
        }
        return std::move(rank_);
    }

private:
    bool placed(SwitchIndex at) const { return rank_[at] != no_index; }

    bool is_unplaced_parent(SwitchIndex parent, SwitchIndex child) const {
        return depth_[parent] < depth_[child] && !placed(parent);
    }

    std::ptrdiff_t unplaced_parents(SwitchIndex at) const {
        return std::ranges::count_if(graph_.neighbours(at), [&](const Bundle& bundle) {
            return is_unplaced_parent(bundle.peer, at);
        });
    }

    void place(SwitchIndex at) {
        rank_[at] = placed_count_++;
        border_.erase(depth_[at]);
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (!placed(bundle.peer)) border_.insert(depth_[bundle.peer]);
        }
    }

    void place_with_ancestors(SwitchIndex bridge) {
        for (std::set<std::uint32_t> waiting{depth_[bridge]}; !waiting.empty();) {
            const SwitchIndex lowest = top_down_[waiting.extract(--waiting.end()).value()];
            place(lowest);
            for (const Bundle& bundle : graph_.neighbours(lowest)) {
                if (is_unplaced_parent(bundle.peer, lowest)) waiting.insert(depth_[bundle.peer]);
            }
        }
    }

    /// Of the border switches with no ancestor on the border: the one that lifts the most parents,
    /// so that few bridges are needed, and then the one with the fewest hosts, since it will also
    /// carry the traffic between hosts on those parents.
    SwitchIndex best_bridge() const {
        std::vector<bool> on_or_below_border(top_down_.size());
        for (const std::uint32_t depth : border_) on_or_below_border[top_down_[depth]] = true;
        SwitchIndex best = no_index;
        std::pair<std::ptrdiff_t, int> best_merit{0, 0};
        for (const SwitchIndex at : top_down_) {
            if (placed(at)) continue;
            const bool below =
                std::ranges::any_of(graph_.neighbours(at), [&](const Bundle& bundle) {
                    return is_unplaced_parent(bundle.peer, at) && on_or_below_border[bundle.peer];
                });
            if (below) {
                on_or_below_border[at] = true;
            } else if (on_or_below_border[at]) {
                const std::pair merit{unplaced_parents(at),
                                      -static_cast<int>(fabric_.hosts_on(at))};
                if (merit <= best_merit) continue;
                best = at;
                best_merit = merit;
            }
        }
        return best;
    }

    const Fabric& fabric_;
    const SwitchGraph& graph_;
    std::span<const std::uint32_t> depth_;
    std::vector<SwitchIndex> top_down_;
    Ranks rank_;
    std::uint32_t placed_count_ = 0;
    std::set<std::uint32_t> border_;  ///< Depths of the unplaced switches next to placed ones.
};

}  // namespace

Ranks rank_switches(const Fabric& fabric, const SwitchGraph& graph,
                    std::span<const std::uint32_t> depth) {
    return Ranking(fabric, graph, depth).run();
}

bool orient_alike(const SwitchGraph& graph, std::span<const std::uint32_t> one,
                  std::span<const std::uint32_t> other) {
    for (SwitchIndex at = 0; at < graph.switch_count(); ++at) {
        for (const Bundle& bundle : graph.neighbours(at)) {
            if ((one[at] < one[bundle.peer]) != (other[at] < other[bundle.peer])) return false;
        }
    }
    return true;
}

}  // namespace ibweave
