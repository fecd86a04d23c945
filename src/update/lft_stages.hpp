#pragma once

#include <functional>
#include <vector>

#include "update/stage.hpp"

namespace ibweave {

/// Proven stages from the installed LFTs to the wanted ones. The installed trees stay, except for
/// branches that could loop with the wanted LFTs, which the first stage cuts. Throws
/// std::logic_error if the verifier rejects a stage.
std::vector<Stage> plan_lft_stages(const TableChange& change);

using StagePlanner = std::function<decltype(plan_lft_stages)>;

}  // namespace ibweave
