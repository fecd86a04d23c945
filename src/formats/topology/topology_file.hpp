#pragma once

#include "fabric/inventory.hpp"

#include <istream>

namespace ibweave {

/// Reads a fabric in whichever format its first record has. Throws InputError with the line and
/// the cause.
Inventory read_topology(std::istream& input, const std::string& file_name);

}  // namespace ibweave
