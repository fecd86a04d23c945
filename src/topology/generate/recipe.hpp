#pragma once

#include <string>
#include <vector>

#include "fabric/inventory.hpp"
#include "topology/generate/damage.hpp"

namespace ibweave {

/// A generated fabric, in the terms of `ibweave generate`.
struct Recipe {
    std::string shape;
    std::vector<std::string> sizes;
    std::string rate = "4xEDR";
    bool half_filled = false;
    unsigned ports = 0;  ///< The least that a switch has.
    Damage damage;       ///< Its seed is that of the shape and the racks too.
};

/// Each shape with the sizes that it takes, on a new line.
std::string list_shapes();

/// Throws InputError if the recipe makes no fabric, or too large a one.
Inventory generate_fabric(const Recipe& recipe);

}  // namespace ibweave
