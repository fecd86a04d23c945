#pragma once

#include <utility>
#include <vector>

#include "fabric/grid.hpp"
#include "topology/switch_graph.hpp"

namespace ibweave {

/// What is left of the rings and lines of a grid. A complete axis has no rays. `graph` and
/// `embedding` must outlive it.
class GridLines {
public:
    GridLines(const SwitchGraph& graph, const Embedding& embedding);

    const Grid& grid() const { return embedding_.grid; }
    Grid::Place place_of(SwitchIndex at) const { return embedding_.places[at]; }
    /// no_index if it is missing.
    SwitchIndex switch_at(Grid::Place place) const { return switches_[place]; }

    struct Ray {
        const Bundle* cables = nullptr;  ///< To the next switch; null if there are none.
        unsigned length = 0;             ///< How many steps can be taken this way.
    };

    const Ray& ray(SwitchIndex from, std::size_t axis, bool forward) const {
        return rays_[index_of(from, axis, forward)];
    }

    /// Whether no switch and no cable is missing.
    bool is_whole() const;

    /// A switch whose ring or line is in pieces, or no_index.
    SwitchIndex find_broken_line() const;

    /// The tree in which a packet is copied along the first axis, from there along the second, and
    /// so on: each switch and its parent, after that parent. It passes from the last coordinate to
    /// the first only on a broken ring. Missing switches can leave others out.
    std::vector<std::pair<SwitchIndex, SwitchIndex>> copy_tree(SwitchIndex root) const;

private:
    std::size_t index_of(SwitchIndex from, std::size_t axis, bool forward) const {
        return (from * grid().axes().size() + axis) * 2 + (forward ? 0 : 1);
    }
    void measure_rays(std::size_t axis, bool forward);

    const SwitchGraph& graph_;
    const Embedding& embedding_;
    std::vector<SwitchIndex> switches_;  ///< By place.
    std::vector<Ray> rays_;
};

}  // namespace ibweave
