#pragma once

#include <algorithm>
#include <cmath>

#include "jobs/parcels.hpp"
#include "metrics/load_model.hpp"

namespace ibweave {

/// What the jobs ask of one link, in units of its own rate.
struct LinkLoad {
    static constexpr float rounding = 0.001F;
    static constexpr float price_of_shared_flows = 30;
    static constexpr float history_step = 0.2F;

    /// Filling a link is free, so that other links stay empty for the jobs to come.
    static float price_of_overload(float load) {
        const float cube = load * load * load;
        return std::max(1.0F, cube * cube);
    }

    /// `gigabits` is negative to take the parcel off. The lightest job has a `weight` of 1.
    void add(float gigabits, float weight, const Parcel& parcel) {
        extra_weight +=
            std::copysign((weight - 1) * std::max(parcel.of_flows, parcel.of_exchange), gigabits);
        flows += gigabits * per_gigabit * parcel.of_flows;
        exchanges += gigabits * per_gigabit * parcel.of_exchange;
    }

    float price_of(float more_flows, float more_exchange, float weight) const {
        const float overload = exchange_history * (price_of_overload(exchanges + more_exchange) -
                                                   price_of_overload(exchanges)) +
                               price_of_shared_flows * flow_history * std::min(more_flows, 1.0F) *
                                   std::max(0.0F, flows + more_flows - 1 - rounding);
        return overload * (weight + std::max(0.0F, extra_weight)) +
               more_exchange * std::max(0.0F, exchanges - own_exchanges);
    }

    float price_of_a_meeting() const { return std::max(1.0F, exchanges * exchanges * exchanges); }

    bool has_too_many_flows() const { return flows > 1 + rounding; }
    bool has_too_many_exchanges() const { return exchanges > 1 + rounding; }
    bool is_new_to_the_job() const { return own_exchanges < rounding; }

    void remember_overloads() {
        if (has_too_many_flows()) flow_history += history_step;
        if (has_too_many_exchanges()) exchange_history += history_step;
    }

    float per_gigabit = 1;
    float flows = 0;
    float exchanges = 0;
    float own_exchanges = 0;  ///< Of the job that is being moved.
    float extra_weight = 0;   ///< What heavier jobs add to the price of an overload.
    float flow_history = 1;
    float exchange_history = 1;
};

/// By link.
inline std::vector<LinkLoad> idle_links(const LoadModel& model) {
    std::vector<LinkLoad> loads;
    for (const Link& link : model.fabric.links())
        loads.push_back(
            {.per_gigabit = model.ignore_speeds || link.gigabits == 0 ? 1 : 1 / link.gigabits});
    return loads;
}

/// What each of the job's hosts sends, in the terms of those loads.
inline float gigabits_of(const Job& job, const LoadModel& model) {
    return model.ignore_speeds ? 1 : job.gigabits;
}

}  // namespace ibweave
