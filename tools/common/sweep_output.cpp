#include "tools/common/sweep_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "support/text.hpp"

namespace ibweave {

namespace {

double gigabits(const LoadSweep& sweep, double flits_in_a_cycle) {
    return flits_in_a_cycle * sweep.flit_bytes * 8 / sweep.cycle_nanoseconds;
}

Json point_json(const LoadSweep& sweep, const SweepPoint& point) {
    const auto& [mean, margin, deadlock] = point.summary;
    Json object{{"routing", point.routing},
                {"load", sweep.scripted ? Json() : Json(point.load)},
                {"deadlock", !deadlock.empty()},
                {"deadlock_cycle", deadlock.empty() ? Json() : Json(deadlock)},
                {"ci95", nullptr}};
    for (const auto& [name, field] : measure_names) {
        object[std::string(name)] = mean.*field;
        if (margin) object["ci95"][std::string(name)] = *margin.*field;
    }
    if (mean.job_pace > 0) object["job_pace"] = mean.job_pace;
    object["throughput_gbps"] = gigabits(sweep, mean.throughput);
    object["latency_mean_ns"] = mean.latency_mean * sweep.cycle_nanoseconds;
    object["latency_p99_ns"] = mean.latency_99 * sweep.cycle_nanoseconds;
    object["cycles_ns"] = mean.cycles * sweep.cycle_nanoseconds;
    return object;
}

void print_points(const LoadSweep& sweep, std::span<const SweepPoint> points) {
    constexpr const char* row = "{:>9} {:>15} {:>7} {:>17} {:>10} {:>9} {:>8}  {}\n";
    std::cout << fmt::format(
                     "Throughput is in flits for each host and cycle, and latency in cycles of "
                     "{:.3g} ns.\n",
                     sweep.cycle_nanoseconds)
              << fmt::format(row, sweep.scripted ? "Done at" : "Load", "Throughput", "Gb/s",
                             "Mean latency", "in ns", "99%", "Busiest", "Routing");
    for (const auto& [routing, load, summary] : points) {
        const Measures& mean = summary.mean;
        const auto with_margin = [&some = summary](double Measures::*field, int digits) {
            return fmt::format(
                "{:.{}f}{}", some.mean.*field, digits,
                some.margin ? fmt::format(" +-{:.{}f}", *some.margin.*field, digits) : "");
        };
        print(row, fmt::format("{:.8g}", sweep.scripted ? mean.cycles : load),
              with_margin(&Measures::throughput, 3),
              fmt::format("{:.1f}", gigabits(sweep, mean.throughput)),
              with_margin(&Measures::latency_mean, 1),
              fmt::format("{:.0f}", mean.latency_mean * sweep.cycle_nanoseconds),
              fmt::format("{:.0f}", mean.latency_99),
              fmt::format("{:.0f}%", 100 * mean.link_use_max), escape(routing));
        if (mean.job_pace > 0)
            print("{:>9} {:>15.3f} for the slowest sender of each job\n", "", mean.job_pace);
        if (mean.flits_lost > 0) print("LOST: {:.0f} flits\n", mean.flits_lost);
        if (!summary.deadlock.empty()) std::cout << "DEADLOCK: " << summary.deadlock << '\n';
    }
}

}  // namespace

ExitCode show_sweep(const LoadSweep& sweep, const SweepOutput& output) {
    const std::vector<SweepPoint> points = points_of(sweep);
    if (!output.csv.empty())
        write_to(output.csv, [&](std::ostream& out) { write_csv(out, sweep); });
    if (!output.svg.empty())
        write_to(output.svg, [&](std::ostream& out) { write_svg(out, plots_of(sweep)); });
    const bool deadlock = std::ranges::any_of(
        points, [](const SweepPoint& point) { return !point.summary.deadlock.empty(); });
    if (output.json) {
        Json object = point_json(sweep, points.front());
        object["deadlock"] = deadlock;
        object["cycle_ns"] = sweep.cycle_nanoseconds;
        for (const SweepPoint& point : points) object["points"].push_back(point_json(sweep, point));
        print_json(object);
    } else {
        print_points(sweep, points);
    }
    return deadlock ? ExitCode::Faulty : ExitCode::Sound;
}

}  // namespace ibweave
