#pragma once

#include "jobs/job_balancer.hpp"

namespace ibweave {

/// The traffic that is known to matter in one fabric.
struct KnownTraffic {
    /// `list` may be null.
    KnownTraffic(const Fabric& fabric, const JobList* list);

    bool matters() const;

    std::vector<Job> jobs;
    std::vector<EndpointIndex> storage;
    std::optional<std::string> unknown_storage;  ///< A warning.
};

/// A copy of `base`, with the routes of storage and then those of the jobs chosen anew.
Lfts route_known_traffic(const LoadModel& model, LegalSteps& steps, const Lfts& base,
                         const KnownTraffic& traffic, const PlacedJobs* placed);

}  // namespace ibweave
