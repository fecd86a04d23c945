#include "fabric/grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace ibweave {

Grid::Grid(std::vector<Axis> axes) : axes_(std::move(axes)) {
    for (const Axis& axis : axes_) {
        if (axis.side == 0 || axis.side > most_places / size())
            throw std::length_error("no subnet is a grid of that size");
        strides_.push_back(size() * axis.side);
    }
}

Grid::Place Grid::next(Place place, std::size_t axis, bool forward) const {
    const unsigned side = axes_[axis].side;
    const unsigned from = coordinate(place, axis);
    if (!axes_[axis].wraps && from == (forward ? side - 1 : 0)) return no_index;
    return with(place, axis, (from + (forward ? 1 : side - 1)) % side);
}

std::vector<Grid::Place> Grid::neighbours(Place place, std::size_t axis) const {
    std::vector<Place> found;
    if (axes_[axis].is_complete) {
        for (unsigned value = 0; value < axes_[axis].side; ++value)
            found.push_back(with(place, axis, value));
    } else {
        found = {next(place, axis, true), next(place, axis, false)};
        if (found.front() == found.back()) found.pop_back();
    }
    std::erase_if(found, [&](Place other) { return other == place || other == no_index; });
    return found;
}

unsigned Grid::off_centre(Place place) const {
    unsigned distance = 0;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis)
        distance += std::abs(static_cast<int>(2 * coordinate(place, axis) + 1 - axes_[axis].side));
    return distance;
}

bool Grid::is_hyperx() const {
    return std::ranges::any_of(axes_, &Axis::is_complete);
}

std::uint32_t Grid::axis_between(Place one, Place other) const {
    for (std::uint32_t axis = 0; axis < axes_.size() && one != other; ++axis) {
        if (axes_[axis].is_complete
                ? with(one, axis, coordinate(other, axis)) == other
                : next(one, axis, true) == other || next(one, axis, false) == other)
            return axis;
    }
    return no_index;
}

std::string Grid::name() const {
    std::vector<unsigned> sides;
    for (const Axis& axis : axes_) sides.push_back(axis.side);
    if (std::ranges::count(sides, 2) == std::ssize(sides))
        return fmt::format("{}-dimensional hypercube", sides.size());
    if (is_hyperx()) return fmt::format("{} HyperX", fmt::join(sides, "x"));
    const bool torus = std::ranges::any_of(axes_, &Axis::wraps);
    if (sides.size() == 1) return fmt::format("{} of {} switches", torus ? "ring" : "line", size());
    const bool lines =
        std::ranges::any_of(axes_, [](const Axis& axis) { return !axis.wraps && axis.side > 2; });
    return fmt::format("{} {}", fmt::join(sides, "x"),
                       !torus  ? "mesh"
                       : lines ? "torus with open sides"
                               : "torus");
}

}  // namespace ibweave
