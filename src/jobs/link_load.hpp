#pragma once

#include <algorithm>

#include "jobs/pace_model.hpp"

namespace ibweave {

/// What a delay in each pattern counts for. A steady pattern is one phase, which any shared link
/// spoils, and a tree's flows are so thin that their price has to make up for it.
inline constexpr ByPattern<float> worth_of_patterns{{0.6F, 0.4F, 1.2F, 0.6F, 0.4F, 0.4F}};

/// What the jobs ask of one link, in units of its own rate.
struct LinkLoad {
    static constexpr float rounding = 0.001F;
    static constexpr float history_step = 0.2F;
    static constexpr std::array steady_flows{JobPattern::Ring, JobPattern::BackwardRing,
                                             JobPattern::Trees};

    /// `gigabits` is negative to take the amounts off.
    void add(const Amounts& amounts, float gigabits, float weight) {
        for (const JobPattern pattern : job_patterns) {
            const float more = gigabits * per_gigabit * amounts[pattern];
            loads[pattern] += more;
            weighted[pattern] += weight * more;
        }
    }

    /// Of a parcel that comes on top of these loads and of the `own` ones of its job. That the
    /// job's own flows meet in one phase is not in it.
    float price_of(const Parcel& parcel, const Amounts& own, float gigabits, float weight) const {
        const float scale = gigabits * per_gigabit;
        const auto of_steady = [&](JobPattern pattern) {
            const float more = parcel.amounts[pattern];
            const float excess = loads[pattern] + scale * (own[pattern] + more) - 1 - rounding;
            return worth_of_patterns[pattern] * more * std::max(0.0F, excess) *
                   (weight + weighted[pattern]);
        };
        const auto of_phases = [&](JobPattern pattern) {
            const float excess = loads[pattern] + scale - 1 - rounding;
            return excess <= 0 ? 0
                               : worth_of_patterns[pattern] * parcel.amounts[pattern] *
                                     (weight * excess + weighted[pattern]);
        };
        float price = of_steady(JobPattern::AllToAll) + of_phases(JobPattern::Pairwise) +
                      of_phases(JobPattern::Xor);
        if (parcel.has_steady_flows()) {
            for (const JobPattern pattern : steady_flows)
                price += history[number(pattern)] * of_steady(pattern);
        }
        return scale * price;
    }

    /// Flows that go on sharing a link thus get an ever better reason to push others aside.
    void remember_overloads() {
        for (const JobPattern pattern : steady_flows) {
            if (loads[pattern] > 1 + rounding) history[number(pattern)] += history_step;
        }
    }

    float per_gigabit = 1;
    Amounts loads;
    Amounts weighted;  ///< The same, each times the weight of its job.
    std::array<float, steady_flows.size()> history{1, 1, 1};
};

/// By link.
std::vector<LinkLoad> idle_links(const LoadModel& model);

/// By link, of all the jobs that are routed. Every route must arrive.
std::vector<LinkLoad> loads_under(const JobTraffic& traffic, const Lfts& lfts);

}  // namespace ibweave
