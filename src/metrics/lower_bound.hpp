#pragma once

#include <limits>
#include <span>
#include "metrics/load_model.hpp"

namespace ibweave {

/// No LFTs at all, on any number of VLs, give their busiest link a lower load than this. A link's
/// load is its routes between hosts, by base LID, times its `slowness`, which is by link. It is
/// found part by part, and the first that reaches `enough` is returned.
double least_peak_load(const LoadModel& model, std::span<const float> slowness,
                       double enough = std::numeric_limits<double>::infinity());

}  // namespace ibweave
