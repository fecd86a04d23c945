#pragma once

#include <ostream>

#include "theses/experiments/verdict.hpp"

namespace ibweave {

/// Such as "control: one receiver", with a star if it was chosen after earlier runs.
std::string label_of(const Setting& setting);

/// Such as "1.25 ± 0.02".
std::string to_string(Interval figure);

/// A row for each setting, with its interval, its threshold and its limit.
void write_finding_svg(std::ostream& output, const Design& design, const Finding& finding);

}  // namespace ibweave
