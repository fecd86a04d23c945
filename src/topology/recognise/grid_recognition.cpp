// Finds a grid in the cabling.
//
// Idea. At one switch, two cables lie on different axes if they span a square, and otherwise they
// point opposite ways. That names the directions there, and two rules spread the names: opposite
// sides of a square point the same way, and a cable for which one direction is left has that one.
// Adding up the steps gives coordinates, and where two ways to a switch disagree, an axis wraps.
//
// Invariant. Faults hide squares but make none, so neither rule errs unless the first switch
// misleads. The result is checked cable by cable, and a few first switches are tried.
//
// Cost. For each cable, a look at its neighbours' neighbours. Other graphs fail at the first
// switch.

#include "topology/recognise/grid_recognition.hpp"
#include "support/sequences.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace ibweave {

namespace {

constexpr std::size_t first_switches_tried = 12;
constexpr std::size_t most_axes = 14;

/// Twice the axis, plus one if it points backwards.
using Direction = std::uint32_t;

/// The switch opposite `corner` in a square with `one` and `other`, or no_index.
SwitchIndex far_corner(const SwitchGraph& graph, SwitchIndex corner, SwitchIndex one,
                       SwitchIndex other) {
    for (const Bundle& bundle : graph.neighbours(one)) {
        if (bundle.peer != corner && !graph.links_between(other, bundle.peer).empty())
            return bundle.peer;
    }
    return no_index;
}

class Compass {
public:
    Compass(const SwitchGraph& graph, SwitchIndex first)
        : graph_(graph), first_(first), directions_(graph.switch_count()) {
        for (SwitchIndex at = 0; at < directions_.size(); ++at)
            directions_[at].assign(graph.neighbours(at).size(), no_index);
        name_directions();
        while (consistent_ && !(named_.empty() && to_review_.empty())) {
            if (named_.empty()) {
                name_by_elimination(pop(to_review_));
            } else {
                const auto [from, to] = pop(named_);
                name_opposite_sides(from, to);
            }
        }
    }

    std::optional<Embedding> embedding() const {
        if (!consistent_) return std::nullopt;
        std::vector<int> periods(two_way_.size());
        const std::vector<std::vector<int>> offsets = add_up_steps(periods);
        std::vector<Grid::Axis> axes;
        std::vector<int> least(periods.size());
        std::uint64_t size = 1;
        for (std::size_t axis = 0; axis < periods.size(); ++axis) {
            int most = 0;
            for (const std::vector<int>& offset : offsets) {
                if (offset.empty() || periods[axis] != 0) continue;
                least[axis] = std::min(least[axis], offset[axis]);
                most = std::max(most, offset[axis]);
            }
            axes.push_back(
                {static_cast<unsigned>(periods[axis] != 0 ? periods[axis] : most - least[axis] + 1),
                 periods[axis] > 2});
            size *= axes.back().side;
            if (axes.back().side < 2 || 3 * size > 4 * offsets.size()) return std::nullopt;
        }
        Embedding found{Grid(axes)};
        for (const std::vector<int>& offset : offsets) {
            Grid::Place& place = found.places.emplace_back(offset.empty() ? no_index : 0);
            for (std::size_t axis = 0; axis < offset.size(); ++axis) {
                const auto side = static_cast<int>(axes[axis].side);
                place = found.grid.with(place, axis,
                                        ((offset[axis] - least[axis]) % side + side) % side);
            }
        }
        return complete_embedding(graph_, std::move(found));
    }

private:
    template <typename Item>
    static Item pop(std::vector<Item>& items) {
        const Item item = items.back();
        items.pop_back();
        return item;
    }

    /// On an axis of two switches, there is only one direction.
    Direction reverse(Direction direction) const {
        return two_way_[direction / 2] ? direction ^ 1 : direction;
    }

    Direction& direction(SwitchIndex from, SwitchIndex to) {
        const auto bundles = graph_.neighbours(from);
        return directions_[from][std::ranges::lower_bound(bundles, to, {}, &Bundle::peer) -
                                 bundles.begin()];
    }

    void name(SwitchIndex from, SwitchIndex to, Direction way) {
        if (direction(from, to) != no_index) {
            consistent_ = consistent_ && direction(from, to) == way;
            return;
        }
        direction(from, to) = way;
        direction(to, from) = reverse(way);
        named_.emplace_back(from, to);
        to_review_.insert(to_review_.end(), {from, to});
    }

    void name_directions() {
        const auto bundles = graph_.neighbours(first_);
        for (const Bundle& one : bundles) {
            if (direction(first_, one.peer) != no_index) continue;
            std::vector<SwitchIndex> opposite;
            for (const Bundle& other : bundles) {
                if (other.peer != one.peer &&
                    far_corner(graph_, first_, one.peer, other.peer) == no_index)
                    opposite.push_back(other.peer);
            }
            consistent_ = consistent_ && opposite.size() <= 1 && two_way_.size() < most_axes;
            if (!consistent_) return;
            const auto forward = static_cast<Direction>(2 * two_way_.size());
            two_way_.push_back(!opposite.empty());
            name(first_, one.peer, forward);
            if (!opposite.empty()) name(first_, opposite.front(), forward + 1);
        }
    }

    void name_opposite_sides(SwitchIndex from, SwitchIndex to) {
        for (const Bundle& side : graph_.neighbours(from)) {
            const SwitchIndex corner =
                side.peer != to ? far_corner(graph_, from, to, side.peer) : no_index;
            if (corner != no_index) name(side.peer, corner, direction(from, to));
        }
    }

    /// One bit for each direction that the cable might still have, as far as `from` can tell.
    std::uint32_t open_directions(SwitchIndex from, SwitchIndex to, bool reversed) {
        std::uint32_t open = 0;
        for (std::size_t axis = 0; axis < two_way_.size(); ++axis)
            open |= (two_way_[axis] ? 3U : 1U) << 2 * axis;
        for (const Bundle& side : graph_.neighbours(from)) {
            const Direction taken = direction(from, side.peer);
            if (taken == no_index) continue;
            open &= ~(1U << (reversed ? reverse(taken) : taken));
            if (far_corner(graph_, from, to, side.peer) != no_index) open &= ~(3U << taken / 2 * 2);
        }
        return open;
    }

    void name_by_elimination(SwitchIndex at) {
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (direction(at, bundle.peer) != no_index) continue;
            const std::uint32_t open =
                open_directions(at, bundle.peer, false) & open_directions(bundle.peer, at, true);
            if (std::has_single_bit(open)) name(at, bundle.peer, std::countr_zero(open));
        }
    }

    /// By switch: its offset from the first on each axis, or nothing if no named cable leads there.
    std::vector<std::vector<int>> add_up_steps(std::vector<int>& periods) const {
        std::vector<std::vector<int>> offsets(directions_.size());
        offsets[first_].resize(periods.size());
        for (std::vector<SwitchIndex> pending{first_}; !pending.empty();) {
            const SwitchIndex at = pop(pending);
            for (std::size_t index = 0; index < directions_[at].size(); ++index) {
                const Direction way = directions_[at][index];
                if (way == no_index) continue;
                std::vector<int> offset = offsets[at];
                offset[way / 2] += way % 2 == 0 ? 1 : -1;
                const SwitchIndex peer = graph_.neighbours(at)[index].peer;
                if (offsets[peer].empty()) offsets[pending.emplace_back(peer)] = offset;
                for (std::size_t axis = 0; axis < periods.size(); ++axis)
                    periods[axis] = std::gcd(periods[axis], offset[axis] - offsets[peer][axis]);
            }
        }
        return offsets;
    }

    const SwitchGraph& graph_;
    SwitchIndex first_;
    std::vector<std::vector<Direction>> directions_;  ///< By switch, then neighbour.
    std::vector<bool> two_way_;                       ///< By axis.
    std::vector<std::pair<SwitchIndex, SwitchIndex>> named_;
    std::vector<SwitchIndex> to_review_;
    bool consistent_ = true;
};

/// The empty places next to all of a switch's neighbours that have one.
std::vector<Grid::Place> vacancies_for(const SwitchGraph& graph, const Embedding& partial,
                                       const std::vector<bool>& taken, SwitchIndex at) {
    std::vector<Grid::Place> beside;
    for (const Bundle& bundle : graph.neighbours(at)) {
        if (partial.places[bundle.peer] != no_index) beside.push_back(partial.places[bundle.peer]);
    }
    std::vector<Grid::Place> vacancies;
    for (std::size_t axis = 0; !beside.empty() && axis < partial.grid.axes().size(); ++axis) {
        for (const Grid::Place place : partial.grid.neighbours(beside.front(), axis)) {
            if (!taken[place] && std::ranges::all_of(beside, [&](Grid::Place other) {
                    return partial.grid.axis_between(place, other) != no_index;
                }))
                vacancies.push_back(place);
        }
    }
    return vacancies;
}

}  // namespace

std::optional<Embedding> complete_embedding(const SwitchGraph& graph, Embedding partial) {
    std::vector<bool> taken(partial.grid.size());
    std::vector<SwitchIndex> homeless;
    for (SwitchIndex at = 0; at < graph.switch_count(); ++at) {
        if (partial.places[at] == no_index) {
            homeless.push_back(at);
        } else if (taken[partial.places[at]]) {
            return std::nullopt;
        } else {
            taken[partial.places[at]] = true;
        }
    }
    // Faults can leave a switch two places that suit it equally. It then takes the first.
    bool may_guess = false;
    const auto settle = [&](SwitchIndex at) {
        const std::vector<Grid::Place> vacancies = vacancies_for(graph, partial, taken, at);
        if (vacancies.empty() || (vacancies.size() > 1 && !std::exchange(may_guess, false)))
            return false;
        taken[partial.places[at] = vacancies.front()] = true;
        return true;
    };
    while (!homeless.empty()) {
        if (std::erase_if(homeless, settle) == 0 && std::exchange(may_guess, true))
            return std::nullopt;
    }
    for (SwitchIndex at = 0; at < graph.switch_count(); ++at) {
        for (const Bundle& bundle : graph.neighbours(at)) {
            if (partial.grid.axis_between(partial.places[at], partial.places[bundle.peer]) ==
                no_index)
                return std::nullopt;
        }
    }
    return partial;
}

std::size_t count_missing_links(const SwitchGraph& graph, const Embedding& embedding) {
    const Grid& grid = embedding.grid;
    std::vector<bool> present(grid.size());
    for (const Grid::Place place : embedding.places) present[place] = true;

    std::size_t missing_ends = 0;
    for (SwitchIndex at = 0; at < graph.switch_count(); ++at) {
        for (std::size_t axis = 0; axis < grid.axes().size(); ++axis) {
            for (const Grid::Place next : grid.neighbours(embedding.places[at], axis))
                missing_ends += present[next] ? 1 : 0;
        }
        missing_ends -= graph.neighbours(at).size();
    }
    return missing_ends / 2;
}

std::optional<Embedding> recognise_grid(const SwitchGraph& graph) {
    // Each two neighbours of a switch make a grid at least three times larger, which rules out most
    // trees at once.
    std::size_t most_neighbours = 1;
    for (std::size_t places = 3; places <= 2 * std::size_t{graph.switch_count()}; places *= 3)
        most_neighbours += 2;
    std::vector<std::pair<std::size_t, std::size_t>> degrees(graph.switch_count());
    for (SwitchIndex at = 0; at < degrees.size(); ++at) {
        degrees[at].first = graph.neighbours(at).size();
        if (degrees[at].first == 0 ||
            degrees[at].first > std::min<std::size_t>(most_neighbours, 2 * most_axes))
            return std::nullopt;
        for (const Bundle& bundle : graph.neighbours(at))
            degrees[at].second += graph.neighbours(bundle.peer).size();
    }
    // The switch with the most cables around it is the least likely to lie beside a fault.
    const std::vector firsts =
        sorted_indices(degrees.size(), std::greater{}, [&](SwitchIndex at) { return degrees[at]; });
    for (std::size_t tried = 0; tried < std::min(firsts.size(), first_switches_tried); ++tried) {
        if (auto found = Compass(graph, firsts[tried]).embedding()) return found;
    }
    return std::nullopt;
}

}  // namespace ibweave
