#include "study/statistics.hpp"

#include <cmath>

namespace ibweave {

namespace {

/// Student's t for two-sided 95%. Beyond the table, the series is within 0.5%.
double critical_value(std::size_t degrees_of_freedom) {
    constexpr std::array first{12.706, 4.303, 3.182, 2.776, 2.571};
    if (degrees_of_freedom <= first.size()) return first.at(degrees_of_freedom - 1);
    const auto degrees = static_cast<double>(degrees_of_freedom);
    return 1.96 + 2.372 / degrees + 2.823 / (degrees * degrees);
}

}  // namespace

Interval interval_of(std::span<const double> values) {
    Interval interval;
    const auto count = static_cast<double>(values.size());
    for (const double value : values) interval.mean += value / count;
    double squares = 0;
    for (const double value : values) squares += std::pow(value - interval.mean, 2);
    if (values.size() > 1)
        interval.margin =
            critical_value(values.size() - 1) * std::sqrt(squares / (count - 1) / count);
    return interval;
}

Summary summarise(std::span<const RunResult> runs) {
    Summary summary;
    Measures margin;
    const auto count = static_cast<double>(runs.size());
    for (const auto& [name, field] : measure_names) {
        std::vector<double> values;
        for (const RunResult& run : runs) values.push_back(run.measures.*field);
        const Interval interval = interval_of(values);
        summary.mean.*field = interval.mean;
        margin.*field = interval.margin;
    }
    if (runs.size() > 1) summary.margin = margin;
    for (const RunResult& run : runs) {
        summary.mean.job_pace += run.measures.job_pace / count;
        if (summary.deadlock.empty()) summary.deadlock = run.deadlock;
    }
    return summary;
}

}  // namespace ibweave
