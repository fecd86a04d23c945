#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "control/offline_subnet.hpp"
#include "jobs/job_pace.hpp"
#include "metrics/balance.hpp"
#include "metrics/multicast_load.hpp"
#include "metrics/traffic.hpp"
#include "tables/routed_groups.hpp"
#include "update/transition.hpp"
#include "verify/fault.hpp"

namespace ibweave {

/// What route and check have to say about a set of tables.
struct Assessment : LoadModel {
    Faults faults;
    std::size_t groups = 0;
    std::size_t multicast_lids = 0;
    std::size_t merges = 0;
    std::uint64_t extra_copies = 0;
    MulticastLoad multicast;
    std::optional<Balance> balance;  ///< Only if all hosts reach each other, like `traffic`.
    TrafficFigures traffic;
    std::optional<float> median_gigabits;  ///< What loads refer to, unless speeds are ignored.
    bool weighs_rates = false;  ///< Whether the figures by rate can differ from the plain ones.
    std::vector<std::string> warnings;
    unsigned vls = 1;
    std::vector<Job> jobs;
    bool ignores_other_jobs = false;          ///< Only the nodes of one job were given.
    const PathSelection* steering = nullptr;  ///< Null if the jobs send to base LIDs.
    std::vector<JobPace> paces;               ///< By job, unless none has a node in the fabric.

    // From route only.
    const OfflineSubnet* routed_by = nullptr;
    std::optional<Transition> transition;
    std::vector<std::pair<std::string, double>> seconds;
};

/// Adds the figures to an assessment whose faults are complete.
void measure(Assessment& assessment, const Lfts& unicast, const Mfts& multicast,
             std::span<const RoutedGroup> groups);

void warn_of_slow_links(Assessment& assessment);

}  // namespace ibweave
