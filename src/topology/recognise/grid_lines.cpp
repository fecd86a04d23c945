#include "topology/recognise/grid_lines.hpp"

#include <algorithm>

namespace ibweave {

GridLines::GridLines(const SwitchGraph& graph, const Embedding& embedding)
    : graph_(graph),
      embedding_(embedding),
      switches_(grid().size(), no_index),
      rays_(index_of(graph.switch_count(), 0, true)) {
    for (SwitchIndex at = 0; at < graph.switch_count(); ++at) {
        switches_[place_of(at)] = at;
        for (const Bundle& bundle : graph.neighbours(at)) {
            const std::size_t axis = grid().axis_between(place_of(at), place_of(bundle.peer));
            if (grid().axes()[axis].is_complete) continue;
            rays_[index_of(at, axis,
                           grid().next(place_of(at), axis, true) == place_of(bundle.peer))]
                .cables = &bundle;
        }
    }
    for (std::size_t axis = 0; axis < grid().axes().size(); ++axis) {
        for (const bool forward : {true, false}) measure_rays(axis, forward);
    }
}

/// Against the direction, and twice, so that lengths carry past the end of a ring.
void GridLines::measure_rays(std::size_t axis, bool forward) {
    for (Grid::Place turn = 0; turn < 2 * grid().size(); ++turn) {
        const Grid::Place place = turn % grid().size();
        const SwitchIndex at = switches_[forward ? grid().size() - 1 - place : place];
        if (at == no_index) continue;
        Ray& own = rays_[index_of(at, axis, forward)];
        if (own.cables != nullptr)
            own.length = std::min(ray(own.cables->peer, axis, forward).length + 1,
                                  grid().axes()[axis].side - 1);
    }
}

bool GridLines::is_whole() const {
    for (Grid::Place place = 0; place < grid().size(); ++place) {
        for (std::size_t axis = 0; axis < grid().axes().size(); ++axis) {
            if (switch_at(place) == no_index ||
                (grid().next(place, axis, true) != no_index &&
                 ray(switch_at(place), axis, true).cables == nullptr))
                return false;
        }
    }
    return true;
}

SwitchIndex GridLines::find_broken_line() const {
    for (std::size_t axis = 0; axis < grid().axes().size(); ++axis) {
        std::vector<unsigned> on_line(grid().size());
        for (const Grid::Place place : embedding_.places) ++on_line[grid().with(place, axis, 0)];
        for (SwitchIndex at = 0; at < embedding_.places.size(); ++at) {
            if (ray(at, axis, true).length + ray(at, axis, false).length + 1 <
                on_line[grid().with(place_of(at), axis, 0)])
                return at;
        }
    }
    return no_index;
}

std::vector<std::pair<SwitchIndex, SwitchIndex>> GridLines::copy_tree(SwitchIndex root) const {
    std::vector<std::pair<SwitchIndex, SwitchIndex>> tree;
    const auto extend = [&](SwitchIndex from, std::size_t axis, bool forward, unsigned steps) {
        for (; steps > 0; --steps)
            from = tree.emplace_back(ray(from, axis, forward).cables->peer, from).first;
    };
    for (std::size_t axis = 0; axis < grid().axes().size(); ++axis) {
        const unsigned others = grid().axes()[axis].side - 1;
        const std::size_t reached = tree.size();
        for (std::size_t index = 0; index <= reached; ++index) {
            const SwitchIndex at = index == 0 ? root : tree[index - 1].first;
            if (grid().axes()[axis].is_complete) {
                for (const Bundle& bundle : graph_.neighbours(at)) {
                    if (grid().axis_between(place_of(at), place_of(bundle.peer)) == axis)
                        tree.emplace_back(bundle.peer, at);
                }
                continue;
            }
            const unsigned behind =
                std::min(grid().coordinate(place_of(at), axis), ray(at, axis, false).length);
            const unsigned ahead = std::min(others - behind, ray(at, axis, true).length);
            extend(at, axis, true, ahead);
            extend(at, axis, false, std::min(others - ahead, ray(at, axis, false).length));
        }
    }
    return tree;
}

}  // namespace ibweave
