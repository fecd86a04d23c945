#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "fabric/identifiers.hpp"

namespace ibweave {

/// The shape of a torus, mesh, hypercube or HyperX. A place is its coordinates as one number, with
/// the first axis counting fastest.
class Grid {
public:
    using Place = std::uint32_t;

    struct Axis {
        unsigned side = 2;
        bool wraps = false;
        /// Each two switches of a line are neighbours. Set only from a side of four, as a smaller
        /// one is a pair or a ring.
        bool is_complete = false;

        bool operator==(const Axis&) const = default;
    };

    /// Faults may leave a quarter of the places empty.
    static constexpr Place most_places = 22'000;

    /// Throws std::length_error for more than most_places.
    explicit Grid(std::vector<Axis> axes);

    const std::vector<Axis>& axes() const { return axes_; }
    Place size() const { return strides_.back(); }

    unsigned coordinate(Place place, std::size_t axis) const {
        return place / strides_[axis] % axes_[axis].side;
    }
    Place with(Place place, std::size_t axis, unsigned value) const {
        return place + (value - coordinate(place, axis)) * strides_[axis];
    }

    /// no_index past the end of a line.
    Place next(Place place, std::size_t axis, bool forward) const;

    /// On one axis, each once.
    std::vector<Place> neighbours(Place place, std::size_t axis) const;

    /// Twice the number of steps from the middle, as if no axis wrapped.
    unsigned off_centre(Place place) const;

    bool is_hyperx() const;

    /// The axis on which two places are neighbours, or no_index.
    std::uint32_t axis_between(Place one, Place other) const;

    /// Such as "8x8x8 torus".
    std::string name() const;

    bool operator==(const Grid&) const = default;

private:
    std::vector<Axis> axes_;
    std::vector<Place> strides_{1};
};

/// Where a fabric's switches lie in a grid. Each cable joins neighbours.
struct Embedding {
    Grid grid;
    std::vector<Grid::Place> places;  ///< By switch.
};

/// The places of the switches that a grid has had, absent ones included.
struct GridRecord {
    Grid grid;
    std::map<Guid, Grid::Place> places;

    /// By switch: its parent in the tree that multicast groups share. Empty if it is not known.
    std::map<Guid, Guid> parents;

    bool operator==(const GridRecord&) const = default;
};

}  // namespace ibweave
