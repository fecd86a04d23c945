#pragma once

#include "jobs/job_search.hpp"
#include "jobs/twin_rails.hpp"

namespace ibweave {

struct BalancedJobs {
    Lfts lfts;
    double gain = 1;  ///< Of the jobs' mean pace, in the pattern that gains the most.
};

/// The jobs whose routes are to be chosen, and what from.
struct JobTask {
    const JobTraffic& traffic;
    LegalSteps& steps;
    const Lfts& base;                       ///< With no routes for jobs.
    const Lfts& start;                      ///< What the new routes are compared with.
    std::span<const std::uint32_t> moving;  ///< Sorted.
    const TwinRails* twins = nullptr;       ///< Null if every rail is searched.
    const Lfts* draft = nullptr;            ///< If the search is not to begin at `start`.
};

/// An overlay of `start` in which the routes of the moving jobs are chosen for their traffic, as
/// far as JobVerdict finds no loser. Entries that none of those routes passes are those of `base`.
BalancedJobs balance_jobs(const JobTask& task, const JobEffort& effort);

}  // namespace ibweave
