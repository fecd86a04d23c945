#pragma once

#include "unicast/balance/loads.hpp"

#include <span>
#include <vector>

namespace ibweave {

struct PathHop {
    SwitchIndex at = no_index;
    Port down{};
    std::uint32_t turn = 0;  ///< How many earlier main paths passed this switch.
};

/// From the target's switch, whose `down` is unused, to the top.
using MainPath = std::vector<PathHop>;

/// Writes each host's main path, and leads the switches below it there. A switch with hosts that
/// cannot join gets no_port. `paths` is by target and host. Returns the loads of the routes made.
Loads gather_onto(const UpDownContext& updown, std::span<const std::vector<MainPath>> paths,
                  Lfts& lfts, const Workers& workers);

}  // namespace ibweave
