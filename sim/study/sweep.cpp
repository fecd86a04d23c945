#include "study/sweep.hpp"

#include <fmt/format.h>

#include <utility>

#include "formats/text/csv.hpp"
#include "support/errors.hpp"

namespace ibweave {

std::vector<SweepPoint> points_of(const LoadSweep& sweep) {
    if (sweep.results.size() < sweep.run_count())
        throw InputError("{} of the sweep's {} runs are in none of these shards",
                         sweep.run_count() - sweep.results.size(), sweep.run_count());
    std::vector<SweepPoint> points;
    std::vector<RunResult> alike;
    for (const auto& [run, result] : sweep.results) {
        alike.push_back(result);
        if (alike.size() == sweep.seeds)
            points.push_back({sweep.routings[sweep.routing_of(run)], sweep.load_of(run),
                              summarise(std::exchange(alike, {}))});
    }
    return points;
}

void write_csv(std::ostream& output, const LoadSweep& sweep) {
    output << "routing,load,deadlock";
    for (const auto& [name, field] : measure_names) output << ',' << name << ',' << name << "_ci95";
    output << '\n';
    for (const auto& [routing, load, summary] : points_of(sweep)) {
        output << fmt::format("{},{},{}", as_csv(routing), load, !summary.deadlock.empty());
        for (const auto& [name, field] : measure_names)
            output << fmt::format(
                ",{:.8g},{}", summary.mean.*field,
                summary.margin ? fmt::format("{:.4g}", *summary.margin.*field) : "");
        output << '\n';
    }
}

std::vector<Plot> plots_of(const LoadSweep& sweep) {
    const char* offered = "Load, flits for each source and cycle";
    std::vector<Plot> plots{{"Mean latency", offered, "Cycles", true},
                            {"Throughput", offered, "Flits for each host and cycle"}};
    for (const auto& [routing, load, summary] : points_of(sweep)) {
        plots[0].add(routing, load, summary.deadlock.empty() ? summary.mean.latency_mean : 0);
        plots[1].add(routing, load, summary.mean.throughput);
    }
    return plots;
}

}  // namespace ibweave
