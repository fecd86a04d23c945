#pragma once

#include <vector>

#include "fabric/inventory.hpp"

namespace ibweave {

/// A parallel-ports generalised fat-tree, level by level from the leaves up.
struct FatTreeShape {
    struct Level {
        unsigned children = 0;  ///< Of each switch: hosts on the first level, switches above it.
        unsigned parents = 1;   ///< That each child has on this level.
        unsigned parallel = 1;  ///< Cables between a child and one parent.
    };
    std::vector<Level> levels;
};

/// These throw InputError for sizes that make no tree.
FatTreeShape mport_shape(unsigned ports, unsigned levels);
FatTreeShape kary_shape(unsigned arity, unsigned levels);

/// Ports down come before ports up, and names sort in position order, so an m-port n-tree has its
/// published labels and port numbers. No port has a LID. Throws InputError if the shape is invalid
/// or too large for a subnet.
Inventory generate_fat_tree(const FatTreeShape& shape, Rate rate = {4, Speed::Edr});

}  // namespace ibweave
