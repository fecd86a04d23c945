#pragma once

#include "demand/jobs.hpp"
#include "metrics/load_model.hpp"
#include "tables/lfts.hpp"

namespace ibweave {

/// How fast one pattern of a job can go while all jobs run theirs.
struct Pace {
    double share = 1;                 ///< Of its hosts' rate.
    std::vector<LinkIndex> limits;    ///< Its busiest links, if they hold it back.
    std::vector<std::size_t> rivals;  ///< The other jobs on those.
};

struct JobPace {
    Pace flows;  ///< Its rings, or the flows that it lists.
    Pace all_to_all;
    std::vector<LinkIndex> links;  ///< All that it takes, with those to its own ports.
};

/// By job. One that has a route which does not arrive gets a pace of 0.
std::vector<JobPace> measure_jobs(const LoadModel& model, const Lfts& lfts,
                                  std::span<const Job> jobs);

/// Over all jobs, weighted by their nodes.
double mean_pace(std::span<const Job> jobs, std::span<const JobPace> paces, Pace JobPace::*pattern);

/// What holds a pattern back, safe to print. Empty if nothing does.
std::string describe_limit(const Fabric& fabric, std::span<const Job> jobs, const Pace& pace);

}  // namespace ibweave
