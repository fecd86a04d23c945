#pragma once

#include <cstdint>

#include "fabric/inventory.hpp"

namespace ibweave {

/// What years of service do to a generated fabric.
struct Damage {
    unsigned dead_links = 0;     ///< Cables between switches.
    unsigned dead_switches = 0;  ///< Of those without hosts, unless all have some.
    unsigned dead_hosts = 0;
    bool scramble = false;  ///< Shuffle the GUIDs, and each switch's ports to other switches.
    std::uint64_t seed = 1;
};

/// The result is connected, and one more fault of a kind gives the same faults and another. Throws
/// InputError if the fabric cannot lose that much.
Inventory degrade(Inventory inventory, const Damage& damage);

/// Each switch keeps a seeded number of its first hosts, from one to all. The adapters of one node,
/// whose descriptions begin with the same word, stay or go together.
void half_fill_racks(Inventory& inventory, std::uint64_t seed);

/// Gives each switch empty ports until it has `ports`. Throws InputError if no switch can.
void add_empty_ports(Inventory& inventory, unsigned ports);

}  // namespace ibweave
