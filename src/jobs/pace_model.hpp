#pragma once

#include "jobs/footprint.hpp"

namespace ibweave {

/// A link, or a set of cables over which traffic may be spread at will.
struct Bottleneck {
    float per_gigabit = 1;
    bool takes_whole_flows =
        false;  ///< Its cables all have the rate of one flow, which is not split.
};

/// By link.
std::vector<Bottleneck> bottlenecks_of(const LoadModel& model);

/// The shares of its hosts' rate that a job gets.
struct JobShares {
    ByPattern<double> alone;
    ByPattern<double> together;  ///< While all jobs send the same pattern.
    std::array<double, layouts.size()> alone_in_layouts{};
    std::vector<float> times_alone;  ///< By phase of its footprint, from 1 up.
};

/// Who crosses each link.
class Crossings {
public:
    struct Crossing {
        std::uint32_t job;
        std::uint32_t use;
    };

    Crossings(std::span<const JobFootprint> footprints, std::size_t link_count);

    /// In the order of the jobs.
    std::span<const Crossing> of(LinkIndex link) const {
        return std::span(all_).subspan(first_[link], first_[link + 1] - first_[link]);
    }

private:
    std::vector<Crossing> all_;
    std::vector<std::uint32_t> first_;
};

/// By job.
std::vector<JobShares> shares_of_jobs(const JobTraffic& traffic, std::span<const Bottleneck> links,
                                      std::span<const JobFootprint> footprints);

}  // namespace ibweave
