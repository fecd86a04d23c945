// The static model of the jobs' pace.
//
// Idea. Each flow asks for the rate of its hosts. A link that is asked for more than its own rate
// slows all its flows alike, and a phase lasts until its slowest flow is done. Alone, a job's time
// is the mean over its phases. Jobs do not keep step with each other, so what they add to that is
// the mean over a sample of moments, at each of which every job is in some phase of its own.
//
// Invariant. The moments depend only on each job's name and nodes. So two sets of tables are judged
// at the same moments, and less load on a job's links never gives it a lower pace.
//
// Cost. For each job and link, its phases, and the moments too if other jobs cross that link.

#include "jobs/pace_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <unordered_set>

#include "support/sequences.hpp"

namespace ibweave {

namespace {

constexpr std::size_t moment_count = 256;
constexpr float load_rounding = 1e-4F;

using Moments = std::array<float, moment_count>;

double share_for(double time) {
    return time < 1 + load_rounding ? 1 : 1 / time;
}

double mean_of(std::span<const float> times) {
    return std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
}

float in_whole_flows(float load) {
    return std::ceil(load - load_rounding);
}

class PaceModel {
public:
    PaceModel(const JobTraffic& traffic, std::span<const Bottleneck> links,
              std::span<const JobFootprint> footprints)
        : traffic_(traffic),
          links_(links),
          footprints_(footprints),
          crossings_(footprints, links.size()),
          shares_(traffic.size()) {}

    std::vector<JobShares> run() && {
        traffic_.model().workers.for_each(traffic_.size(), [&](std::size_t job, unsigned) {
            time_alone(static_cast<std::uint32_t>(job));
        });
        traffic_.model().workers.for_each(job_patterns.size(), [&](std::size_t index, unsigned) {
            const JobPattern pattern = job_patterns[job_patterns.size() - 1 - index];
            has_phases(pattern) ? time_phases(pattern) : time_steady(pattern);
        });
        return std::move(shares_);
    }

private:
    /// Of one job in one pattern.
    struct Times {
        std::span<const float> alone;  ///< By phase.
        std::array<std::uint16_t, moment_count> phase_at{};
        Moments together{};  ///< On the links that it shares.
    };

    float scale_of(std::uint32_t job, LinkIndex link) const {
        return traffic_[job].gigabits() * links_[link].per_gigabit;
    }

    std::span<float> times_of(std::uint32_t job, JobFootprint::Phases phases) {
        return std::span(shares_[job].times_alone).subspan(phases.first, phases.count);
    }

    void time_alone(std::uint32_t job) {
        const JobFootprint& footprint = footprints_[job];
        std::vector<float>& times = shares_[job].times_alone;
        times.assign(footprint.phase_count(), 1);
        for (std::size_t use = 0; use < footprint.uses().size(); ++use) {
            const LinkIndex link = footprint.uses()[use].link;
            const float scale = scale_of(job, link);
            const std::span<const std::uint16_t> flows = footprint.flows(use);
            for (std::size_t phase = 0; phase < flows.size(); ++phase) {
                const float load = scale * static_cast<float>(flows[phase]);
                const float time = links_[link].takes_whole_flows ? in_whole_flows(load) : load;
                times[phase] = time > times[phase] ? time : times[phase];
            }
        }
        for (std::size_t index = 0; index < layouts.size(); ++index) {
            const std::span<float> some = times_of(job, JobFootprint::phases_of(layouts[index]));
            for (float& time : some) time = std::max(1.0F, time * layouts[index].share);
            shares_[job].alone_in_layouts[index] = share_for(mean_of(some));
        }
    }

    void time_steady(JobPattern pattern) {
        std::vector<float> loads(links_.size());
        for (std::uint32_t job = 0; job < traffic_.size(); ++job) {
            for (const JobFootprint::Use& use : footprints_[job].uses())
                loads[use.link] += scale_of(job, use.link) * use.amounts[pattern];
        }
        const bool are_flows_whole = pattern <= JobPattern::BackwardRing;
        for (std::uint32_t job = 0; job < traffic_.size(); ++job) {
            float alone = 1;
            float together = 1;
            for (const auto& [link, parcels, amounts] : footprints_[job].uses()) {
                if (amounts[pattern] < load_rounding / 16) continue;
                const bool rounds = are_flows_whole && links_[link].takes_whole_flows;
                const float own = scale_of(job, link) * amounts[pattern];
                alone = std::max(alone, rounds ? in_whole_flows(own) : own);
                together = std::max(together, rounds ? in_whole_flows(loads[link]) : loads[link]);
            }
            shares_[job].alone[pattern] = share_for(alone);
            shares_[job].together[pattern] = share_for(together);
        }
    }

    void time_phases(JobPattern pattern) {
        std::vector<Times> times;
        times.reserve(traffic_.size());
        for (std::uint32_t job = 0; job < traffic_.size(); ++job)
            times.push_back(start_times(job, pattern));
        std::vector<Moments> loads;
        std::unordered_set<std::size_t> seen;
        std::u32string words;
        for (LinkIndex link = 0; link < links_.size(); ++link) {
            if (is_shared(link, pattern) && seen.insert(digest_of(link, pattern, words)).second)
                time_shared(link, pattern, times, loads);
        }
        for (std::uint32_t job = 0; job < traffic_.size(); ++job) {
            const auto& [alone, phase_at, together] = times[job];
            if (alone.empty()) {
                shares_[job].alone[pattern] = shares_[job].together[pattern] = 1;
                continue;
            }
            const double mean = mean_of(alone);
            double delay = 0;
            for (std::size_t moment = 0; moment < moment_count; ++moment)
                delay += std::max(0.0F, together[moment] - alone[phase_at[moment]]);
            shares_[job].alone[pattern] = share_for(mean);
            shares_[job].together[pattern] = share_for(mean + delay / moment_count);
        }
    }

    Times start_times(std::uint32_t job, JobPattern pattern) {
        Times times{times_of(job, footprints_[job].phases_of(pattern))};
        std::vector<std::uint32_t> order = indices(moment_count);
        std::mt19937_64 random(number(traffic_[job].job().id));
        shuffle_repeatably(order, random);
        for (std::size_t moment = 0; moment < moment_count; ++moment)
            times.phase_at[moment] =
                static_cast<std::uint16_t>(order[moment] * times.alone.size() / moment_count);
        return times;
    }

    bool sends(Crossings::Crossing one, JobPattern pattern) const {
        return footprints_[one.job].uses()[one.use].amounts[pattern] > load_rounding / 16;
    }

    bool is_shared(LinkIndex link, JobPattern pattern) const {
        return std::ranges::count_if(crossings_.of(link),
                                     [&](auto one) { return sends(one, pattern); }) > 1;
    }

    /// Links that carry the same, as those of twin rails do, need be timed only once. Equal digests
    /// of 64 bits are taken for that. `words` is room for the work, in a type that has a hash.
    std::size_t digest_of(LinkIndex link, JobPattern pattern, std::u32string& words) const {
        words = {std::bit_cast<char32_t>(links_[link].per_gigabit),
                 static_cast<char32_t>(links_[link].takes_whole_flows)};
        for (const auto [job, use] : crossings_.of(link)) {
            const auto flows = footprints_[job].flows(use, footprints_[job].phases_of(pattern));
            words.push_back(job);
            words.resize(words.size() + flows.size());
            std::ranges::copy(flows, words.end() - std::ssize(flows));
        }
        return std::hash<std::u32string>()(words);
    }

    /// `loads` is room for each job's.
    void time_shared(LinkIndex link, JobPattern pattern, std::span<Times> times,
                     std::vector<Moments>& loads) const {
        const std::span<const Crossings::Crossing> all = crossings_.of(link);
        if (loads.size() < all.size()) loads.resize(all.size());
        Moments total{};
        for (std::size_t index = 0; index < all.size(); ++index) {
            if (!sends(all[index], pattern)) continue;
            const auto [job, use] = all[index];
            const std::span<const std::uint16_t> flows =
                footprints_[job].flows(use, footprints_[job].phases_of(pattern));
            const float scale = scale_of(job, link);
            for (std::size_t moment = 0; moment < moment_count; ++moment) {
                loads[index][moment] =
                    scale * static_cast<float>(flows[times[job].phase_at[moment]]);
                total[moment] += loads[index][moment];
            }
        }
        if (links_[link].takes_whole_flows)
            std::ranges::transform(total, total.begin(), in_whole_flows);
        for (std::size_t index = 0; index < all.size(); ++index) {
            if (sends(all[index], pattern))
                slow_down(times[all[index].job].together, loads[index], total);
        }
    }

    /// The two tests are apart so that the compiler can do several moments at once.
    static void slow_down(Moments& times, const Moments& own, const Moments& total) {
#pragma omp simd
        for (std::size_t moment = 0; moment < moment_count; ++moment) {
            const float load = total[moment];
            const float felt = own[moment] > 0 ? load : 0;
            const float time = times[moment];
            times[moment] = felt > time ? felt : time;
        }
    }

    const JobTraffic& traffic_;
    std::span<const Bottleneck> links_;
    std::span<const JobFootprint> footprints_;
    Crossings crossings_;
    std::vector<JobShares> shares_;
};

}  // namespace

std::vector<Bottleneck> bottlenecks_of(const LoadModel& model) {
    std::vector<Bottleneck> links;
    links.reserve(model.fabric.link_count());
    for (const Link& link : model.fabric.links())
        links.push_back({model.ignore_speeds || link.gigabits == 0 ? 1 : 1 / link.gigabits});
    return links;
}

Crossings::Crossings(std::span<const JobFootprint> footprints, std::size_t link_count)
    : first_(link_count + 2) {
    for (const JobFootprint& footprint : footprints) {
        for (const JobFootprint::Use& use : footprint.uses()) ++first_[use.link + 2];
    }
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    all_.resize(first_.back());
    for (std::uint32_t job = 0; job < footprints.size(); ++job) {
        for (std::uint32_t use = 0; use < footprints[job].uses().size(); ++use)
            all_[first_[footprints[job].uses()[use].link + 1]++] = {job, use};
    }
}

std::vector<JobShares> shares_of_jobs(const JobTraffic& traffic, std::span<const Bottleneck> links,
                                      std::span<const JobFootprint> footprints) {
    return PaceModel(traffic, links, footprints).run();
}

}  // namespace ibweave
