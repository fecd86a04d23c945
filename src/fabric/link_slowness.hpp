#pragma once

#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

/// The rate of the median link between switches: of two in the middle, the faster. 0 without any.
float median_gigabits(const Fabric& fabric);

/// By link: how many times slower it is than the median link between switches. All are 1 if speeds
/// are ignored. A link's load times its slowness is its load, which the engines keep even.
std::vector<float> link_slowness(const Fabric& fabric, bool ignore_speeds);

/// Whether the links that hosts' packets take differ in rate, the hosts' own included. False if no
/// cable between switches has a known rate, as there is then nothing to weigh the others against.
bool has_mixed_rates(const Fabric& fabric);

}  // namespace ibweave
