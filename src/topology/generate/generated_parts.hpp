#pragma once

#include <string>

#include "fabric/inventory.hpp"

namespace ibweave {

/// These give each part the next GUID, and each host the next name. No port has a LID.
void add_generated_switch(Inventory& inventory, std::string name, unsigned ports);
void add_generated_host(Inventory& inventory, SwitchPort place, Rate rate);

/// Throws InputError unless a subnet can have so many.
void require_room_for(std::uint64_t switches, std::uint64_t hosts, std::uint64_t ports_on_a_switch);

}  // namespace ibweave
