#pragma once

#include "emulator/ranking_file.hpp"

namespace ibweave {

/// A `top` of 0 leaves the choice open. Throws InputError if a failure is missing.
void show_ranking(const FailureRanking& ranking, std::size_t top, bool json);

}  // namespace ibweave
