#pragma once

#include "demand/collectives.hpp"
#include "demand/jobs.hpp"
#include "metrics/load_model.hpp"
#include "tables/lfts.hpp"
#include "tables/path_selection.hpp"

namespace ibweave {

/// How fast one pattern of a job can go while all jobs run theirs, as a share of its hosts' rate.
struct Pace {
    /// Whether the tables, and not the cabling, cost it a share that is worth a mention.
    bool is_slow() const;

    double share = 1;
    double alone = 1;                 ///< If the others are silent.
    double allowed = 1;               ///< By the cabling: no tables give more.
    std::vector<LinkIndex> limits;    ///< Its busiest links, if they hold it back.
    std::vector<std::size_t> rivals;  ///< The other jobs on those.
};

using Paces = ByPattern<double>;

struct JobPace {
    ByPattern<Pace> patterns;
    std::vector<LinkIndex> links;  ///< All that it takes, with those to its own ports.

    /// The pattern that falls furthest behind what the cabling allows, or else the slowest.
    const Pace& worst() const;
};

/// By job. One that has a route which does not arrive gets a pace of 0. `steering` is null if all
/// send to base LIDs.
std::vector<JobPace> measure_jobs(const LoadModel& model, const Lfts& lfts,
                                  std::span<const Job> jobs, const PathSelection* steering);

/// Over all jobs, weighted by their nodes.
Paces mean_paces(std::span<const Job> jobs, std::span<const JobPace> paces);

/// Such as "ring 100%, backward ring 98%, ...".
std::string describe_paces(const Paces& paces);
std::string describe_pace(JobPattern pattern, double share);

/// What holds a pattern back, safe to print. Empty if nothing does.
std::string describe_limit(const Fabric& fabric, std::span<const Job> jobs, const Pace& pace);

}  // namespace ibweave
