#pragma once

#include <cstdint>

#include "fabric/inventory.hpp"

namespace ibweave {

/// Each switch keeps a seeded number of its first hosts, from one to all. The adapters of one node,
/// whose descriptions begin with the same word, stay or go together.
void half_fill_racks(Inventory& inventory, std::uint64_t seed);

/// Gives each switch empty ports until it has `ports`. Throws InputError if no switch can.
void add_empty_ports(Inventory& inventory, unsigned ports);

}  // namespace ibweave
