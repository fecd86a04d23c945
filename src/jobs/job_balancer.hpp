#pragma once

#include "jobs/job_search.hpp"

namespace ibweave {

/// Enough for a job that is waiting for its routes, and about a second's work.
extern const Effort quick_effort;
extern const Effort thorough_effort;

/// The share of its pace in some pattern that a job may lose, which is what the model cannot tell.
inline constexpr double tolerated_loss = 0.02;
inline constexpr double tolerated_sampled_loss = 0.05;

struct BalancedJobs {
    Lfts lfts;
    double gain = 1;  ///< Of the jobs' mean pace, in the pattern that gains the most.
};

/// An overlay of `start` in which the routes of the `moving` jobs are chosen for their traffic. No
/// job, moving or not, is slower under it in any pattern, alone or among the others, unless it is
/// for a heavier one. Entries that none of those routes passes are those of `base`.
BalancedJobs balance_jobs(const JobTraffic& traffic, LegalSteps& steps, const Lfts& base,
                          const Lfts& start, std::vector<std::uint32_t> moving,
                          const Effort& effort);

}  // namespace ibweave
