#pragma once

#include <string>

#include "harness/stage_judge.hpp"

namespace ibweave::testing {

/// Names cables, entries and trees that suffice to close the loop which `judge` finds in a stage.
std::string describe_loop(StageJudge judge, Installed before, Installed after);

}  // namespace ibweave::testing
