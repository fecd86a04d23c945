#pragma once

#include "assessment.hpp"
#include "output.hpp"

namespace ibweave {

Json assessment_json(const Assessment& assessment);
void print_assessment(const Assessment& assessment);

}  // namespace ibweave
