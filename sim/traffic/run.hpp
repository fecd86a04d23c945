#pragma once

#include <string>

#include "network/routing.hpp"
#include "traffic/workload.hpp"

namespace ibweave {

struct RunPlan {
    // A script ignores the first three.
    double load = 0.5;  ///< Flits that each source offers in a cycle.
    Time warm_up = 2000;
    Time window = 8000;
    bool by_unicast = false;  ///< A message to a group goes to each receiver in turn.
    std::uint64_t seed = 1;
    bool drains = true;  ///< If not, the run ends with the window, and only its throughput is true.
};

/// Latencies run from a message's creation to its last flit at its last receiver. They are of the
/// messages made within the window, all of which are waited for.
struct Measures {
    double offered = 0;     ///< Flits for each host and cycle, counting each receiver.
    double throughput = 0;  ///< The same, as they arrive within the window.
    double latency_mean = 0;
    double latency_median = 0;
    double latency_99 = 0;
    double latency_max = 0;
    double latency_of_a_copy = 0;  ///< The mean over the receivers.
    double link_use_mean = 0;      ///< Flits in a cycle, on the links between switches.
    double link_use_max = 0;
    double link_flits_per_delivered = 0;
    double cycles = 0;  ///< Until the last flit has arrived.
    double messages = 0;
    double flits_lost = 0;  ///< To faults or a deadlock, counting each receiver.

    /// Flits in a cycle from each job's slowest sender, as the mean by nodes. 0 without jobs.
    double job_pace = 0;
    double latency_of_multicasts = 0;  ///< The mean, without the messages for one host.
};

struct RunResult {
    Measures measures;
    std::string deadlock;  ///< The buffers that wait for each other, if any do.
    Time end = 0;          ///< The first cycle after the window and the drain.
    std::uint64_t flits_due = 0;
    std::uint64_t flits_delivered = 0;
    std::uint32_t fullest_buffer = 0;
};

/// Throws InputError.
void require_possible_load(double load);

/// Warms up, measures and drains. `routing` must know the workload's groups, unless they go by
/// unicast. The same arguments give the same result.
RunResult simulate(const Fabric& fabric, const Routing& routing, const Parameters& parameters,
                   const Workload& workload, const RunPlan& plan);

}  // namespace ibweave
