#pragma once

#include <iosfwd>
#include <optional>

#include "fabric/cabling_plan.hpp"

namespace ibweave {

/// Reads UFM's NDT format. Nothing if none of the first lines names its columns. Throws InputError
/// with the line and the cause.
std::optional<CablingPlan> read_plan(std::istream& input, const std::string& file_name);

void write_plan(std::ostream& output, const CablingPlan& plan);

}  // namespace ibweave
