#pragma once

#include "study/sweep.hpp"
#include "tools/common/output.hpp"

namespace ibweave {

/// Where the results of a sweep go.
struct SweepOutput {
    std::string csv;
    std::string svg;
    bool json = false;
};

/// Prints a whole sweep and writes its files. Faulty if some run has deadlocked.
ExitCode show_sweep(const LoadSweep& sweep, const SweepOutput& output);

}  // namespace ibweave
