#pragma once

#include <array>

#include "fabric/grid.hpp"
#include "support/sequences.hpp"
#include "topology/generate/graphs.hpp"

namespace ibweave {

/// A 3D torus or mesh with one host on each switch, and no part missing.
struct WholeGrid {
    WholeGrid(std::array<unsigned, 3> sides, bool wraps)
        : fabric(build_network(grid_graph(sides, wraps), 1)),
          embedding{Grid({{sides[0], wraps}, {sides[1], wraps}, {sides[2], wraps}}),
                    indices(fabric.switch_count())} {}

    Fabric fabric;
    Embedding embedding;
};

}  // namespace ibweave
