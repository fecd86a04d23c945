#pragma once

#include "metrics/load_model.hpp"
#include "tables/lfts.hpp"

namespace ibweave {

// Ratios between two loads or two bandwidths.
inline constexpr double slightly_more = 1.1;
inline constexpr double clearly_more = 1.2;  ///< Worth rewriting the tables for.

/// The figures by which one set of LFTs is preferred to another for the same fabric.
struct Quality {
    double peak_load = 0;  ///< Routes on the busiest link, times its link_slowness.
    double bandwidth =
        1;  ///< Of random permutations, as in TrafficFigures but from a smaller sample.

    /// Higher is better. One percent of bandwidth is worth four of peak load.
    double merit() const;

    /// Whether either figure is worse, unless by little and for a large gain in the other. A
    /// rebalance that is worse than the repair is not installed.
    bool is_worse_than(const Quality& other) const;

    /// Whether neither figure falls short of the goal's by more than `ratio`.
    bool is_within(double ratio, const Quality& goal) const;
};

/// It does not depend on the hosts' names. All hosts must reach each other.
Quality measure_quality(const LoadModel& model, const Lfts& lfts);

}  // namespace ibweave
