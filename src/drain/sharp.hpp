#pragma once

#include <string>

#include "drain/drain.hpp"
#include "fabric/fabric.hpp"

namespace ibweave {

/// What to tell an operator who means to pull a cable, or a switch if `part` is its port 0. It is
/// safe to print, and empty unless SHARP's trees may use the part. Those are built by another
/// manager from the cabling, and no forwarding table shows or moves them.
std::string sharp_warning(const Fabric& fabric, LinkIndex part);

/// Nobody is about to pull a part that is absent, or whose drain is refused.
std::string sharp_warning(const Fabric& fabric, const Drain& drain);

}  // namespace ibweave
