#include "theses/collective/partition.hpp"

#include "support/errors.hpp"
#include "topology/recognise/grid_recognition.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ibweave {

// Partitions of a torus or mesh.
//
// Idea. A distributor is named by its offset r within a block of side h. Types II and IV take every
// offset. Types I and III take those for which the last coordinate less the sum of the others is 0
// modulo h, and III also those for which it is 1. In two dimensions that is the published diagonal.
//
// Invariant. Along any axis that difference takes each value once, so every line of the grid serves
// the same number of distributors.

namespace {

void require_suitable(const Grid& grid, PartitionType type, unsigned dilation) {
    const std::vector<unsigned> possible = possible_dilations(grid);
    if (possible.empty())
        throw RoutingError("no dilation divides all sides of the {}; the partition none would work",
                           grid.name());
    if (std::ranges::count(possible, dilation) == 0)
        throw RoutingError("a dilation of {} does not divide all sides of the {}; {} would work",
                           dilation, grid.name(), fmt::join(possible, " or "));
    if (type >= PartitionType::Three && !is_torus(grid))
        throw RoutingError(
            "types III and IV send one way round rings, which the {} does not have on "
            "every axis; types I and II would work",
            grid.name());
    if (type == PartitionType::Four && dilation % 2 != 0)
        throw RoutingError(
            "type IV needs an even dilation; with {}, types I, II and III would work", dilation);
}

std::optional<Direction> direction_at(const Grid& grid, Grid::Place offset, PartitionType type,
                                      unsigned dilation) {
    unsigned sum = 0;
    for (std::size_t axis = 0; axis < grid.axes().size(); ++axis)
        sum += grid.coordinate(offset, axis);
    const unsigned last = grid.coordinate(offset, grid.axes().size() - 1);
    const unsigned diagonal = (2 * last + dilation - sum % dilation) % dilation;
    if (type == PartitionType::Two || (type == PartitionType::One && diagonal == 0))
        return Direction::Shortest;
    if (type == PartitionType::Four)
        return sum % 2 == 0 ? Direction::Positive : Direction::Negative;
    if (type == PartitionType::Three && diagonal < 2)
        return diagonal == 0 ? Direction::Positive : Direction::Negative;
    return std::nullopt;
}

Embedding with_rings_of_four(const Embedding& found) {
    std::vector<Grid::Axis> axes;
    std::vector<std::size_t> kept;
    std::vector<std::size_t> halves;
    for (std::size_t axis = 0; axis < found.grid.axes().size(); ++axis) {
        (found.grid.axes()[axis].side == 2 ? halves : kept).push_back(axis);
        if (found.grid.axes()[axis].side != 2) axes.push_back(found.grid.axes()[axis]);
    }
    axes.resize(kept.size() + halves.size() / 2, {4, true});
    Embedding merged{Grid(axes)};
    if (halves.empty() || halves.size() % 2 != 0 || !is_torus(merged.grid)) return found;
    for (const Grid::Place old : found.places) {
        Grid::Place place = 0;
        for (std::size_t axis = 0; axis < kept.size(); ++axis)
            place = merged.grid.with(place, axis, found.grid.coordinate(old, kept[axis]));
        for (std::size_t pair = 0; 2 * pair < halves.size(); ++pair) {
            const unsigned low = found.grid.coordinate(old, halves[2 * pair]);
            const unsigned high = found.grid.coordinate(old, halves[2 * pair + 1]);
            place = merged.grid.with(place, kept.size() + pair, 2 * high + (low ^ high));
        }
        merged.places.push_back(place);
    }
    return merged;
}

}  // namespace

Partition::Partition(const Grid& grid, PartitionType type, unsigned dilation) {
    require_suitable(grid, type, dilation);
    for (Grid::Place place = 0; place < grid.size(); ++place) {
        Grid::Place block = place;
        for (std::size_t axis = 0; axis < grid.axes().size(); ++axis)
            block = grid.with(block, axis, grid.coordinate(place, axis) / dilation * dilation);
        block_of_.push_back(block);
        if (block == place) blocks_.push_back(block);
        if (const auto direction =
                block == 0 ? direction_at(grid, place, type, dilation) : std::nullopt)
            distributors_.push_back({place, *direction});
    }
}

bool is_torus(const Grid& grid) {
    return std::ranges::all_of(grid.axes(), &Grid::Axis::wraps);
}

std::vector<unsigned> possible_dilations(const Grid& grid) {
    std::vector<unsigned> dilations;
    for (unsigned dilation = 2; dilation <= grid.axes().front().side; ++dilation) {
        if (std::ranges::all_of(grid.axes(),
                                [&](Grid::Axis axis) { return axis.side % dilation == 0; }))
            dilations.push_back(dilation);
    }
    return dilations;
}

std::optional<Embedding> find_grid(const Fabric& fabric) {
    const std::optional<Embedding> found = recognise_grid(SwitchGraph(fabric));
    return found ? std::optional(with_rings_of_four(*found)) : std::nullopt;
}

}  // namespace ibweave
