#pragma once

#include "commands.hpp"
#include "study/sweep.hpp"

namespace ibweave {

/// Prints a whole sweep and writes its files. Faulty if some run has deadlocked.
ExitCode show_sweep(const Sweep& sweep, const SweepOutput& output);

}  // namespace ibweave
