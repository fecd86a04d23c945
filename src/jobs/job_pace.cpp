// The jobs' paces, and the links and the rivals that are to blame for them.

#include "jobs/job_pace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "jobs/cabling_bound.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr double blame_rounding = 1e-4;
constexpr double least_fair_share = 0.95;
constexpr std::size_t most_rivals_named = 4;

class Blame {
public:
    Blame(const JobTraffic& traffic, std::span<const Bottleneck> links,
          std::span<const JobFootprint> footprints)
        : traffic_(traffic),
          links_(links),
          footprints_(footprints),
          crossings_(footprints, links.size()) {}

    void assign(std::uint32_t job, JobPattern pattern, Pace& pace) const {
        std::vector<double> delays;
        for (std::uint32_t use = 0; use < footprints_[job].uses().size(); ++use)
            delays.push_back(delay_of({job, use}, pattern));
        const double worst = std::ranges::max(delays);
        for (std::size_t use = 0; use < delays.size(); ++use) {
            if (delays[use] <= 0 || delays[use] < worst * (1 - blame_rounding)) continue;
            pace.limits.push_back(footprints_[job].uses()[use].link);
            for (const Crossings::Crossing other : crossings_.of(pace.limits.back())) {
                if (other.job != job && load_of(other, pattern) > 0)
                    pace.rivals.push_back(other.job);
            }
        }
        std::ranges::sort(pace.limits);
        sort_and_drop_repeats(pace.rivals);
    }

private:
    double load_of(Crossings::Crossing one, JobPattern pattern) const {
        const JobFootprint::Use& use = footprints_[one.job].uses()[one.use];
        return traffic_[one.job].gigabits() * links_[use.link].per_gigabit * use.amounts[pattern];
    }

    /// What the link would cost the job, if the others' loads were always at their mean.
    double delay_of(Crossings::Crossing own, JobPattern pattern) const {
        if (load_of(own, pattern) == 0) return 0;
        const LinkIndex link = footprints_[own.job].uses()[own.use].link;
        double others = 0;
        for (const Crossings::Crossing other : crossings_.of(link))
            others += other.job != own.job ? load_of(other, pattern) : 0;
        if (!has_phases(pattern)) return others + load_of(own, pattern);
        const double scale = traffic_[own.job].gigabits() * links_[link].per_gigabit;
        double delay = 0;
        const JobFootprint& footprint = footprints_[own.job];
        for (const std::uint16_t flows : footprint.flows(own.use, footprint.phases_of(pattern)))
            delay += flows > 0 ? std::max(blame_rounding * others, others + scale * flows - 1) : 0;
        return delay;
    }

    const JobTraffic& traffic_;
    std::span<const Bottleneck> links_;
    std::span<const JobFootprint> footprints_;
    Crossings crossings_;
};

std::vector<LinkIndex> links_of_job(const Fabric& fabric, const JobParcels& job,
                                    const JobFootprint& footprint) {
    std::vector<LinkIndex> links;
    for (const JobFootprint::Use& use : footprint.uses()) links.push_back(use.link);
    for (const JobParcels::Receiver& receiver : job.receivers())
        links.push_back(fabric.link_to(receiver.port));
    for (const Flow& flow : job.job().flows) links.push_back(fabric.link_to(flow.source));
    sort_and_drop_repeats(links);
    return links;
}

}  // namespace

const Pace& JobPace::worst() const {
    return *std::ranges::min_element(patterns.values, {}, [](const Pace& pace) {
        return std::pair(pace.share / pace.allowed, pace.share);
    });
}

bool Pace::is_slow() const {
    return share < least_fair_share * allowed;
}

std::vector<JobPace> measure_jobs(const LoadModel& model, const Lfts& lfts,
                                  std::span<const Job> jobs, const PathSelection* steering) {
    const JobTraffic traffic(model, jobs, steering);
    const std::vector<JobShares> allowed = shares_that_the_cabling_allows(traffic);
    const std::vector<Bottleneck> links = bottlenecks_of(model);
    const std::vector<JobFootprint> footprints = trace_footprints(traffic, lfts);
    const std::vector<JobShares> shares = shares_of_jobs(traffic, links, footprints);
    const Blame blame(traffic, links, footprints);
    std::vector<JobPace> paces(jobs.size());
    for (std::uint32_t job = 0; job < traffic.size(); ++job) {
        paces[job].links = links_of_job(model.fabric, traffic[job], footprints[job]);
        for (const JobPattern pattern : job_patterns) {
            Pace& pace = paces[job].patterns[pattern];
            pace.share = footprints[job].arrives ? shares[job].together[pattern] : 0;
            pace.alone = footprints[job].arrives ? shares[job].alone[pattern] : 0;
            // Both are sampled, so the bound can come out a little too low.
            pace.allowed = std::max(pace.share, allowed[job].together[pattern]);
            if (pace.share > 0 && pace.share < 1) blame.assign(job, pattern, pace);
        }
    }
    return paces;
}

Paces mean_paces(std::span<const Job> jobs, std::span<const JobPace> paces) {
    Paces means;
    for (const JobPattern pattern : job_patterns) {
        double sum = 0;
        double nodes = 0;
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            sum += jobs[job].node_count * paces[job].patterns[pattern].share;
            nodes += jobs[job].node_count;
        }
        means[pattern] = nodes > 0 ? sum / nodes : 1;
    }
    return means;
}

std::string describe_paces(const Paces& paces) {
    std::vector<std::string> parts;
    parts.reserve(job_patterns.size());
    for (const JobPattern pattern : job_patterns)
        parts.push_back(describe_pace(pattern, paces[pattern]));
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe_pace(JobPattern pattern, double share) {
    return fmt::format("{} {:.0f}%", pattern_words[pattern], 100 * share);
}

std::string describe_limit(const Fabric& fabric, std::span<const Job> jobs, const Pace& pace) {
    if (pace.limits.empty()) return pace.share == 0 ? "routes that do not arrive" : "";
    std::string text = fmt::format("{} at {}", cable_name(fabric, pace.limits.front()),
                                   to_string(fabric.links()[pace.limits.front()].rate));
    if (pace.limits.size() > 1) text += fmt::format(", and {} more", pace.limits.size() - 1);
    std::vector<std::string> names;
    for (const std::size_t rival :
         std::span(pace.rivals).first(std::min(pace.rivals.size(), most_rivals_named)))
        names.push_back(quote(jobs[rival].name));
    if (pace.rivals.size() > names.size()) names.emplace_back("others");
    return names.empty() ? text : fmt::format("{}; shared with {}", text, fmt::join(names, ", "));
}

}  // namespace ibweave
