// Finds the levels of a tree that lacks parts.
//
// Idea. The distance from the hosts will not do, as it takes a leaf whose hosts are off for a
// switch of the third level. So heights spread from the leaves that have hosts. Each neighbour is
// one higher or one lower, and the numbers of cables that a switch may have up and down mostly
// leave one of the two. Where they leave both, the higher is tried first.
//
// Invariant. No two switches of a height are joined both from below and from above, as they would
// then have the same label.
//
// Cost. A few passes over the cables, and as many again for each guess.

#include "topology/recognise/tree_heights.hpp"

#include <algorithm>
#include <set>

#include "support/disjoint_sets.hpp"

namespace ibweave {

namespace {

/// Each wrong guess but the last few shows within a step or two, so a fabric that has used up these
/// is hardly such a tree.
constexpr unsigned most_dead_ends = 200;

class HeightSearch {
public:
    HeightSearch(const SwitchGraph& graph, TreeShape shape,
                 const std::function<bool(const Heights&)>& accept)
        : graph_(graph), shape_(shape), accept_(accept) {}

    bool run(const Fabric& fabric) {
        const std::vector<unsigned> none(graph_.switch_count());
        Guess start{Heights(graph_.switch_count(), no_index), none, none};
        for (SwitchIndex at = 0; at < graph_.switch_count(); ++at) {
            if (fabric.hosts_on(at) == 0) continue;
            if (fabric.hosts_on(at) > shape_.children(0) || !fits(start, at, 0)) return false;
            place(start, at, 0);
        }
        std::vector<Guess> open{std::move(start)};
        for (unsigned dead_ends = 0; !open.empty() && dead_ends < most_dead_ends;) {
            Guess guess = std::move(open.back());
            open.pop_back();
            const bool is_possible = spread(guess) && !has_twins(guess.heights);
            if (const SwitchIndex at = best_known(guess); is_possible && at != no_index) {
                for (const unsigned height : choices(guess, at))
                    place(open.emplace_back(guess), at, height);
                continue;
            }
            if (is_possible && accept_(guess.heights)) return true;
            ++dead_ends;
        }
        return false;
    }

private:
    /// By switch. The counts are of neighbours that have their heights.
    struct Guess {
        Heights heights;
        std::vector<unsigned> children;
        std::vector<unsigned> parents;
    };

    bool fits(const Guess& guess, SwitchIndex at, unsigned height) const {
        if (height >= shape_.levels) return false;
        const unsigned most_children = height == 0 ? 0 : shape_.children(height);
        unsigned children = 0;
        unsigned parents = 0;
        for (const Bundle& bundle : graph_.neighbours(at)) {
            const unsigned other = guess.heights[bundle.peer];
            if (other == no_index) continue;
            if (other == height + 1 && guess.children[bundle.peer] < shape_.children(other))
                ++parents;
            else if (other + 1 == height && guess.parents[bundle.peer] < shape_.arity)
                ++children;
            else
                return false;
        }
        return children <= most_children && parents <= shape_.parents(height) &&
               graph_.neighbours(at).size() <= most_children + shape_.parents(height);
    }

    void place(Guess& guess, SwitchIndex at, unsigned height) const {
        guess.heights[at] = height;
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (guess.heights[bundle.peer] == no_index) continue;
            const bool is_parent = guess.heights[bundle.peer] > height;
            ++guess.parents[is_parent ? at : bundle.peer];
            ++guess.children[is_parent ? bundle.peer : at];
        }
    }

    std::size_t placed_neighbours(const Guess& guess, SwitchIndex at) const {
        return std::ranges::count_if(graph_.neighbours(at), [&](const Bundle& bundle) {
            return guess.heights[bundle.peer] != no_index;
        });
    }

    /// The lower first. The switch must have a neighbour that is placed.
    std::vector<unsigned> choices(const Guess& guess, SwitchIndex at) const {
        unsigned beside = no_index;
        for (const Bundle& bundle : graph_.neighbours(at))
            beside = std::min(beside, guess.heights[bundle.peer]);
        std::vector heights{beside - 1, beside + 1};
        std::erase_if(heights, [&](unsigned height) { return !fits(guess, at, height); });
        return heights;
    }

    /// Places the switches that have one choice. False if one has none.
    bool spread(Guess& guess) const {
        for (bool has_placed_one = true; std::exchange(has_placed_one, false);) {
            for (SwitchIndex at = 0; at < graph_.switch_count(); ++at) {
                if (guess.heights[at] != no_index || placed_neighbours(guess, at) == 0) continue;
                const std::vector<unsigned> heights = choices(guess, at);
                if (heights.empty()) return false;
                if (heights.size() > 1) continue;
                place(guess, at, heights.front());
                has_placed_one = true;
            }
        }
        return true;
    }

    /// The switch without a height that has the most neighbours with one, or no_index.
    SwitchIndex best_known(const Guess& guess) const {
        SwitchIndex best = no_index;
        std::pair<std::size_t, std::size_t> most{1, 0};
        for (SwitchIndex at = 0; at < graph_.switch_count(); ++at) {
            if (guess.heights[at] != no_index) continue;
            const std::pair known{placed_neighbours(guess, at), graph_.neighbours(at).size()};
            if (known <= most) continue;
            best = at;
            most = known;
        }
        return best;
    }

    bool has_twins(const Heights& heights) const {
        for (unsigned height = 1; height + 1 < shape_.levels; ++height) {
            const std::vector below = pieces_between(graph_, heights, 0, height);
            const std::vector above = pieces_between(graph_, heights, height, shape_.levels);
            std::set<std::pair<SwitchIndex, SwitchIndex>> seen;
            for (SwitchIndex at = 0; at < heights.size(); ++at) {
                if (heights[at] == height && !seen.emplace(below[at], above[at]).second)
                    return true;
            }
        }
        return false;
    }

    const SwitchGraph& graph_;
    TreeShape shape_;
    const std::function<bool(const Heights&)>& accept_;
};

}  // namespace

std::vector<SwitchIndex> pieces_between(const SwitchGraph& graph, const Heights& heights,
                                        unsigned lowest, unsigned highest) {
    const auto counts = [&](SwitchIndex at) {
        return heights[at] >= lowest && heights[at] <= highest;
    };
    DisjointSets joined(heights.size());
    for (SwitchIndex at = 0; at < heights.size(); ++at) {
        for (const Bundle& bundle : graph.neighbours(at)) {
            if (bundle.peer < at && counts(at) && counts(bundle.peer)) joined.join(at, bundle.peer);
        }
    }
    std::vector<SwitchIndex> pieces(heights.size());
    for (SwitchIndex at = 0; at < heights.size(); ++at) pieces[at] = joined.leader(at);
    return pieces;
}

bool search_heights(const Fabric& fabric, const SwitchGraph& graph, TreeShape shape,
                    const std::function<bool(const Heights&)>& accept) {
    return HeightSearch(graph, shape, accept).run(fabric);
}

}  // namespace ibweave
