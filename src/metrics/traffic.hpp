#pragma once

#include "metrics/load_model.hpp"
#include "tables/lfts.hpp"

namespace ibweave {

/// What patterns in which each host sends to one other would meet, by base LID. All hosts must
/// reach each other. The first two figures take all links as equally fast. The others respect their
/// rates, and equal the first two on a fabric of one rate.
struct TrafficFigures {
    /// Over seeded random permutations: the mean of 1 / (flows on a flow's busiest link).
    double random_bandwidth = 1;

    /// The most flows on one link in evenly spaced shifts of the hosts in name order.
    unsigned shift_worst_link = 0;

    /// Over the same permutations: the mean share that a flow gets of the rate of the slower of its
    /// two hosts, if each link divides its own rate equally among its flows.
    double weighted_bandwidth = 1;

    /// In the same shifts: the most flows on one link, times its link_slowness.
    double shift_worst_load = 0;
};

TrafficFigures measure_traffic(const LoadModel& model, const Lfts& lfts);

/// The `weighted_bandwidth` to about half a percent, from other permutations, which do not depend
/// on the hosts' names.
double sample_bandwidth(const LoadModel& model, const Lfts& lfts);

/// The `shift_worst_load` over a few dozen shifts, with the hosts in the order of `host_switches`
/// and their ports, and so whatever their names.
double sample_shift_load(const LoadModel& model, const Lfts& lfts,
                         std::span<const SwitchIndex> host_switches);

}  // namespace ibweave
