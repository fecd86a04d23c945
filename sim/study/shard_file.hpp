#pragma once

#include <iosfwd>

#include "study/sweep.hpp"

namespace ibweave {

/// The plan of `sweep`, and those results that it has.
void write_shard(std::ostream& output, const Sweep& sweep);

/// Adds a shard to `sweep`, which may be empty. Throws InputError, also for one of another sweep.
void merge_shard(std::istream& input, const std::string& file_name, Sweep& sweep);

}  // namespace ibweave
