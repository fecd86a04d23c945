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

/// The median rate, which loads are weighed against. Nothing if speeds are ignored, or if no cable
/// between switches has a known one.
std::optional<float> reference_gigabits(const Fabric& fabric, bool ignore_speeds);

/// Of those that lead to other switches; half is enough.
bool most_cables_are_faster(const Fabric& fabric, SwitchIndex at, float gigabits);

/// One direction of each cable between switches that is slower than most cables at both its ends.
std::vector<LinkIndex> find_slow_links(const Fabric& fabric);

/// Says how many cables between switches have an unknown rate, if any do.
std::optional<std::string> unknown_rates_warning(const Fabric& fabric);

/// For one that find_slow_links has found. Safe to print.
std::string describe_slow_link(const Fabric& fabric, LinkIndex link);

}  // namespace ibweave
