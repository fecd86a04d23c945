#pragma once

#include "unicast/loads.hpp"

#include <span>
#include <vector>

namespace ibweave {

struct Rung {
    SwitchIndex at = no_index;
    Port down{};
    std::uint32_t turn = 0;  ///< How many earlier main paths passed this switch.
};

/// From the target's switch, whose `down` is unused, to the top.
using MainPath = std::vector<Rung>;

/// Writes each host's main path, and leads the switches below it there. A switch with hosts that
/// cannot join gets no_port. `paths` is by target and host. Returns the loads of the routes made.
Loads gather_onto(const Terrain& terrain, std::span<const std::vector<MainPath>> paths,
                  UnicastTables& tables, const Workers& workers);

}  // namespace ibweave
