#pragma once

#include <iosfwd>

#include "formats/text/json_input.hpp"
#include "study/sweep.hpp"

namespace ibweave {

/// The plan of `sweep`, and those results that it has.
void write_shard(std::ostream& output, const LoadSweep& sweep);

/// Adds a shard to `sweep`, which may be empty. Throws InputError, also for one of another sweep.
void merge_shard(const JsonValue& root, LoadSweep& sweep);

}  // namespace ibweave
