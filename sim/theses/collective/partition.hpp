#pragma once

#include <optional>

#include "fabric/grid.hpp"
#include "network/send_schedule.hpp"

namespace ibweave {

/// One to Four are Wang, Tseng, Shiu and Sheu's types, and need a grid. The last two suit any
/// fabric. With None, a multicast is one chain: on a grid, one U-torus or U-mesh.
enum class PartitionType : std::uint8_t { None, One, Two, Three, Four, Leaves, Subtrees };

constexpr bool is_dilated(PartitionType type) {
    return type != PartitionType::None && type < PartitionType::Leaves;
}

/// A grid cut into cubic blocks, and into dilated copies of itself that each have one place in
/// every block.
class Partition {
public:
    /// A data-distributing network.
    struct Distributor {
        Grid::Place offset;  ///< Its place in the first block.
        Direction direction;
    };

    /// Throws RoutingError, with what would work, if the grid does not suit.
    Partition(const Grid& grid, PartitionType type, unsigned dilation);

    const std::vector<Distributor>& distributors() const { return distributors_; }
    /// The first place of each.
    const std::vector<Grid::Place>& blocks() const { return blocks_; }
    Grid::Place block_of(Grid::Place place) const { return block_of_[place]; }

private:
    std::vector<Distributor> distributors_;
    std::vector<Grid::Place> blocks_;
    std::vector<Grid::Place> block_of_;
};

bool is_torus(const Grid& grid);
/// Those of at least 2 that divide every side, ascending.
std::vector<unsigned> possible_dilations(const Grid& grid);

/// The fabric's grid, if any. Pairs of sides of two are rings of four if that makes it a torus.
std::optional<Embedding> find_grid(const Fabric& fabric);

}  // namespace ibweave
