#pragma once

#include <optional>

#include "fabric/fabric.hpp"
#include "tables/lfts.hpp"

namespace ibweave {

/// An order of the switches in which no route of `lfts` turns from down to up, if there is any.
/// Where the routes leave a choice, it follows `preferred`. Each entry must be a port of its
/// switch, or no_port.
std::optional<Ranks> ranks_behind(const Fabric& fabric, const Lfts& lfts, const Ranks& preferred);

}  // namespace ibweave
