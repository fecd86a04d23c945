#pragma once

#include "tools/common/output.hpp"
#include "tools/report/assessment.hpp"

namespace ibweave {

Json assessment_json(const Assessment& assessment);
void print_assessment(const Assessment& assessment);

/// What a load weighed by rate means, in words.
std::string describe_load(double load, float median_gigabits);

}  // namespace ibweave
