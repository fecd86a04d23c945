#pragma once

#include "tools/common/output.hpp"
#include "tools/report/assessment.hpp"

namespace ibweave {

Json size_json(const Fabric& fabric);
void print_size(const Fabric& fabric);

Json assessment_json(const Assessment& assessment);
/// Each job gets the pace in `ours` beside its own, unless that is null.
void print_assessment(const Assessment& assessment, const Assessment* ours = nullptr);

/// What a load weighed by rate means, in words.
std::string describe_load(double load, float median_gigabits);

}  // namespace ibweave
