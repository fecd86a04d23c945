#pragma once

#include <vector>

#include "metrics/load_model.hpp"
#include "tables/lfts.hpp"

namespace ibweave {

/// Figures of the routes between hosts, by base LID, on the links between switches.
struct Balance {
    std::vector<std::uint64_t> routes_on_link;
    std::uint64_t most_routes = 0;

    /// No routing can put fewer on its busiest link; see least_peak_load.
    std::uint64_t lower_bound = 0;
    double load_lower_bound = 0;  ///< The same for `highest_load`.

    /// The link with the most routes for its rate; no_index if no route leaves a switch.
    LinkIndex busiest_link = no_index;

    /// That link's routes, times its link_slowness.
    double highest_load = 0;

    double mean_hops = 0;
    unsigned most_hops = 0;
};

/// All hosts must reach each other.
Balance measure_balance(const LoadModel& model, const Lfts& lfts);

// Its three parts. The second gives neither bounds nor `most_hops`.
std::vector<std::uint64_t> count_routes_on_links(const LoadModel& model, const Lfts& lfts);
Balance balance_of(const LoadModel& model, std::vector<std::uint64_t> routes_on_link);
void add_lower_bounds(const LoadModel& model, Balance& balance);

/// Its `highest_load` alone.
double measure_peak_load(const LoadModel& model, const Lfts& lfts);

}  // namespace ibweave
