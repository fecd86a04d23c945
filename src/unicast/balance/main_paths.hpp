#pragma once

#include "tables/lfts.hpp"
#include "unicast/balance/loads.hpp"

namespace ibweave {

/// By switch: the depth of its highest ancestor. Switches of one plane agree on it.
std::vector<std::uint32_t> name_planes(const UpDownContext& updown);

/// Gives each host's base LID a main path down from the top and makes the switches below that path
/// join it. A switch with hosts that cannot join is left with no_port.
Loads lay_main_paths(const UpDownContext& updown, Lfts& lfts, const Workers& workers);

}  // namespace ibweave
