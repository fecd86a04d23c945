#pragma once

#include <functional>
#include <span>

#include "topology/switch_graph.hpp"

namespace ibweave {

/// A tree in which each switch below the roots has `arity` children and as many parents.
struct TreeShape {
    unsigned arity = 0;
    unsigned levels = 0;
    unsigned halves = 0;  ///< A root has this many times `arity` children.

    bool is_top(unsigned height) const { return height + 1 == levels; }
    unsigned children(unsigned height) const { return is_top(height) ? halves * arity : arity; }
    unsigned parents(unsigned height) const { return is_top(height) ? 0 : arity; }

    std::size_t roots() const {
        std::size_t count = 1;
        for (unsigned height = 1; height < levels; ++height) count *= arity;
        return count;
    }
    std::size_t switches() const { return roots() * (halves * (levels - 1) + 1); }
};

/// By switch: 0 for a leaf, or no_index if it is not known.
using Heights = std::vector<unsigned>;

/// By switch: a number that it shares with those which it reaches by the heights from `lowest` to
/// `highest` alone.
std::vector<SwitchIndex> pieces_between(const SwitchGraph& graph, const Heights& heights,
                                        unsigned lowest, unsigned highest);

/// Offers heights under which the fabric could be part of such a tree, the likeliest first, until
/// `accept` takes some. False if it takes none of those that were found in good time.
bool search_heights(const Fabric& fabric, const SwitchGraph& graph, TreeShape shape,
                    const std::function<bool(const Heights&)>& accept);

}  // namespace ibweave
