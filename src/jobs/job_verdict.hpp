#pragma once

#include "jobs/pace_model.hpp"

namespace ibweave {

/// Compares new routes of the jobs with the old, job by job and pattern by pattern.
class JobVerdict {
public:
    struct Loser {
        std::uint32_t job;
        bool loses_alone;
    };

    /// `traffic` must outlive it.
    JobVerdict(const JobTraffic& traffic, std::span<const JobFootprint> old);

    std::span<const JobShares> before() const { return before_; }

    void judge(std::span<const JobFootprint> footprints);

    /// From now on, a job that is no slower among the others than under `plain` routes is no loser.
    void settle_for(std::span<const JobFootprint> plain, std::span<const JobFootprint> last_judged);

    // Of the routes that were last judged.
    std::span<const Loser> losers() const { return losers_; }

    /// Whether some job gains, and the jobs' mean pace falls in no pattern.
    bool favours_the_new_routes() const;

    /// Of that mean, in the pattern that gains the most.
    double gain() const;

private:
    void find_losers(std::span<const JobFootprint> footprints);
    bool has_gained(std::uint32_t job) const;
    std::vector<float> weights_of_winners(std::span<const JobFootprint> footprints) const;
    ByPattern<double> gains_of_the_mean() const;

    const JobTraffic& traffic_;
    std::vector<Bottleneck> links_;
    std::vector<JobShares> before_;
    std::vector<ByPattern<double>> due_;  ///< By job: what it has to get among the others.
    std::vector<JobShares> after_;
    std::vector<Loser> losers_;
};

}  // namespace ibweave
