#pragma once

#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "study/plot.hpp"
#include "study/statistics.hpp"

namespace ibweave {

/// Each routing at each load with each seed, and the results so far.
struct LoadSweep {
    std::string setting;  ///< All else that decides the results, to tell sweeps apart.
    std::vector<std::string> routings;
    std::vector<double> loads;
    std::size_t seeds = 1;
    double cycle_nanoseconds = 0;
    double flit_bytes = 0;
    bool scripted = false;
    std::map<std::size_t, RunResult> results;  ///< By run.

    /// Seeds count fastest, then loads.
    std::size_t run_count() const { return routings.size() * loads.size() * seeds; }
    std::size_t routing_of(std::size_t run) const { return run / seeds / loads.size(); }
    double load_of(std::size_t run) const { return loads[run / seeds % loads.size()]; }
};

struct SweepPoint {
    std::string routing;
    double load;
    Summary summary;
};

/// Throws InputError if a run is missing.
std::vector<SweepPoint> points_of(const LoadSweep& sweep);

void write_csv(std::ostream& output, const LoadSweep& sweep);
std::vector<Plot> plots_of(const LoadSweep& sweep);

}  // namespace ibweave
