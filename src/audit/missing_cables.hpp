#pragma once

#include "audit/cabling.hpp"
#include "audit/intended_shape.hpp"

namespace ibweave {

/// A surplus cable between two switches that each lack one is swapped, and stands for those. What
/// else is lacking is missing, if both switches have a port free for it, and the first has too
/// few cables in all.
std::vector<Flaw> explain_deviations(const Fabric& fabric, std::vector<Deviation> deviations);

}  // namespace ibweave
