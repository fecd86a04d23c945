#pragma once

#include "jobs/job_search.hpp"

namespace ibweave {

struct BalancedJobs {
    Lfts lfts;
    double gain = 1;  ///< Of the jobs' mean pace, in the pattern that gains the most.
};

/// An overlay of `start` in which the routes of the `moving` jobs are chosen for their traffic, as
/// far as JobVerdict finds no loser. Entries that none of those routes passes are those of `base`,
/// which has no routes for jobs.
BalancedJobs balance_jobs(const JobTraffic& traffic, LegalSteps& steps, const Lfts& base,
                          const Lfts& start, const std::vector<std::uint32_t>& moving,
                          const Effort& effort);

}  // namespace ibweave
