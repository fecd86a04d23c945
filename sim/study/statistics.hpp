#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "traffic/run.hpp"

namespace ibweave {

/// The names of the measures in JSON and CSV.
inline constexpr std::array<std::pair<std::string_view, double Measures::*>, 13> measure_names{
    {{"offered", &Measures::offered},
     {"throughput", &Measures::throughput},
     {"latency_mean", &Measures::latency_mean},
     {"latency_p50", &Measures::latency_median},
     {"latency_p99", &Measures::latency_99},
     {"latency_max", &Measures::latency_max},
     {"latency_copy_mean", &Measures::latency_of_a_copy},
     {"link_use_mean", &Measures::link_use_mean},
     {"link_use_max", &Measures::link_use_max},
     {"link_flits_per_delivered", &Measures::link_flits_per_delivered},
     {"cycles", &Measures::cycles},
     {"messages", &Measures::messages},
     {"flits_lost", &Measures::flits_lost}}};

struct Interval {
    double mean = 0;
    double margin = 0;  ///< Half of the 95% confidence interval; 0 for one value.

    double low() const { return mean - margin; }
    double high() const { return mean + margin; }
};

Interval interval_of(std::span<const double> values);

/// Over runs that differ only in their seed.
struct Summary {
    Measures mean;
    std::optional<Measures> margin;  ///< Half of the 95% confidence interval; needs two runs.
    std::string deadlock;            ///< Of the first run that had one.
};

Summary summarise(std::span<const RunResult> runs);

}  // namespace ibweave
