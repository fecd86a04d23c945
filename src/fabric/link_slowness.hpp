#pragma once

#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

/// By link: how many times slower it is than the median link between switches. All are 1 if speeds
/// are ignored. A link's load times its slowness is its strain, which the engines keep even.
std::vector<float> link_slowness(const Fabric& fabric, bool ignore_speeds);

}  // namespace ibweave
