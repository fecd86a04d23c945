#pragma once

#include <set>

#include "demand/jobs.hpp"
#include "jobs/legal_steps.hpp"

namespace ibweave {

/// What earlier sweeps have done for the jobs.
struct PlacedJobs {
    const Lfts& lfts;  ///< For the same switches.
    const std::set<JobId>& ids;
    bool has_new_capacity = false;  ///< Cables have come, or changed their rate.
};

/// An overlay of `base` in which the routes that the jobs' own traffic takes are chosen for it.
/// Jobs that are `placed` keep each route that is still legal, or if their ports or the capacity
/// have changed, each that crosses no overloaded link. `placed` may be null.
Lfts balance_jobs(const LoadModel& model, LegalSteps& steps, const Lfts& base,
                  std::span<const Job> jobs, const PlacedJobs* placed);

}  // namespace ibweave
