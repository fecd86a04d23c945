#pragma once

#include <functional>

#include "commands.hpp"
#include "study/sweep.hpp"

namespace ibweave {

/// Prints a whole sweep and writes its files. Faulty if some run has deadlocked.
ExitCode report_sweep(const Sweep& sweep, const SweepOutput& output);

/// Atomically. Throws InputError.
void write_to(const std::string& file, const std::function<void(std::ostream&)>& write);

}  // namespace ibweave
