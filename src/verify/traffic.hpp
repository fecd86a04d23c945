#pragma once

#include "fabric/fabric.hpp"
#include "support/parallel.hpp"
#include "tables/lid_map.hpp"
#include "tables/unicast_tables.hpp"

namespace ibweave {

/// What patterns in which each host sends to one other would meet, by base LID and with all links
/// taken as equally fast. All hosts must reach each other.
struct TrafficFigures {
    /// Over seeded random permutations: the mean of 1 / (flows on a flow's busiest link).
    double random_bandwidth = 1;

    /// The most flows on one link in evenly spaced shifts of the hosts in name order.
    unsigned shift_worst_link = 0;
};

TrafficFigures measure_traffic(const Fabric& fabric, const LidMap& lids,
                               const UnicastTables& tables, const Workers& workers = Workers());

}  // namespace ibweave
