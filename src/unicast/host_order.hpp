#pragma once

#include <span>

#include "fabric/fabric.hpp"
#include "tables/path_selection.hpp"

namespace ibweave {

/// Path selection by separation, with the hosts taken switch by switch in the order given.
PathSelection select_by_separation(const Fabric& fabric, std::span<const SwitchIndex> switches);

}  // namespace ibweave
