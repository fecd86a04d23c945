#pragma once

#include "jobs/job_balancer.hpp"

namespace ibweave {

/// An overlay of `base`, with the routes of storage and then those of the jobs chosen anew.
Lfts route_known_traffic(const LoadModel& model, LegalSteps& steps, const Lfts& base,
                         const KnownTraffic& traffic, const PlacedJobs* placed);

}  // namespace ibweave
