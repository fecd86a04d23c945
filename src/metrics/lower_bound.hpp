#pragma once

#include <limits>
#include <span>

#include "fabric/fabric.hpp"
#include "support/parallel.hpp"

namespace ibweave {

/// No LFTs at all, on any number of VLs, give their busiest link a lower load than this. A link's
/// load is its routes between hosts, by base LID, times its `slowness`, which is by link. It is
/// found part by part, and the first that reaches `enough` is returned.
double least_peak_load(const Fabric& fabric, std::span<const float> slowness,
                       const Workers& workers,
                       double enough = std::numeric_limits<double>::infinity());

}  // namespace ibweave
