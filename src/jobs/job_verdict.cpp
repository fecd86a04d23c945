#include "jobs/job_verdict.hpp"

#include <algorithm>

namespace ibweave {

namespace {

// The share of a pace that may be lost. The second is the error of a mean over the model's moments.
constexpr double tolerated_loss = 0.02;
constexpr double tolerated_sampled_loss = 0.05;

constexpr double least_gain_worth_new_routes = 1.005;

bool has_lost_alone(const JobShares& before, const JobShares& after) {
    const auto holds = [](double had, double has) { return has >= (1 - tolerated_loss) * had; };
    return !std::ranges::equal(before.alone.values, after.alone.values, holds) ||
           !std::ranges::equal(before.alone_in_layouts, after.alone_in_layouts, holds);
}

bool falls_short(const ByPattern<double>& shares, const ByPattern<double>& due) {
    return std::ranges::any_of(job_patterns, [&](JobPattern pattern) {
        const double loss = has_phases(pattern) ? tolerated_sampled_loss : tolerated_loss;
        return shares[pattern] < (1 - loss) * due[pattern];
    });
}

}  // namespace

JobVerdict::JobVerdict(const JobTraffic& traffic, std::span<const JobFootprint> old)
    : traffic_(traffic),
      links_(bottlenecks_of(traffic.model())),
      before_(shares_of_jobs(traffic, links_, old)) {
    for (const JobShares& shares : before_) due_.push_back(shares.together);
}

void JobVerdict::judge(std::span<const JobFootprint> footprints) {
    after_ = shares_of_jobs(traffic_, links_, footprints);
    find_losers(footprints);
}

void JobVerdict::settle_for(std::span<const JobFootprint> plain,
                            std::span<const JobFootprint> last_judged) {
    const std::vector<JobShares> shares = shares_of_jobs(traffic_, links_, plain);
    for (std::uint32_t job = 0; job < traffic_.size(); ++job) {
        for (const JobPattern pattern : job_patterns)
            due_[job][pattern] = std::min(due_[job][pattern], shares[job].together[pattern]);
    }
    find_losers(last_judged);
}

void JobVerdict::find_losers(std::span<const JobFootprint> footprints) {
    const std::vector<float> winners = weights_of_winners(footprints);
    losers_.clear();
    for (std::uint32_t job = 0; job < traffic_.size(); ++job) {
        const auto meets_a_heavier_winner = [&](const JobFootprint::Use& use) {
            return winners[traffic_.model().fabric.links()[use.link].owner] > traffic_.weight(job);
        };
        const bool loses_alone = has_lost_alone(before_[job], after_[job]);
        if (loses_alone || (falls_short(after_[job].together, due_[job]) &&
                            std::ranges::none_of(footprints[job].uses(), meets_a_heavier_winner)))
            losers_.push_back({job, loses_alone});
    }
}

bool JobVerdict::has_gained(std::uint32_t job) const {
    return std::ranges::any_of(job_patterns, [&](JobPattern pattern) {
        return after_[job].together[pattern] >
               least_gain_worth_new_routes * before_[job].together[pattern];
    });
}

/// By switch: the greatest weight among the jobs that pass it and have gained.
std::vector<float> JobVerdict::weights_of_winners(std::span<const JobFootprint> footprints) const {
    const Fabric& fabric = traffic_.model().fabric;
    std::vector<float> weights(fabric.switch_count());
    for (std::uint32_t job = 0; job < traffic_.size(); ++job) {
        if (traffic_.weight(job) == 1 || !has_gained(job)) continue;
        for (const JobFootprint::Use& use : footprints[job].uses()) {
            float& weight = weights[fabric.links()[use.link].owner];
            weight = std::max(weight, traffic_.weight(job));
        }
    }
    return weights;
}

/// By nodes and weights, over the jobs that tables matter to.
ByPattern<double> JobVerdict::gains_of_the_mean() const {
    ByPattern<double> gains;
    for (const JobPattern pattern : job_patterns) {
        double before = 0;
        double after = 0;
        for (std::uint32_t job = 0; job < traffic_.size(); ++job) {
            if (!traffic_.is_routed(job)) continue;
            const double weight = traffic_[job].job().node_count * double{traffic_.weight(job)};
            before += weight * before_[job].together[pattern];
            after += weight * after_[job].together[pattern];
        }
        gains[pattern] = after / before;
    }
    return gains;
}

bool JobVerdict::favours_the_new_routes() const {
    bool has_a_winner = false;
    for (std::uint32_t job = 0; job < traffic_.size(); ++job) has_a_winner |= has_gained(job);
    return has_a_winner && std::ranges::min(gains_of_the_mean().values) >= 1 - tolerated_loss;
}

double JobVerdict::gain() const {
    return std::ranges::max(gains_of_the_mean().values);
}

}  // namespace ibweave
