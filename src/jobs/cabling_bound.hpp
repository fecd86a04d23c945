#pragma once

#include "jobs/pace_model.hpp"

namespace ibweave {

/// By job: shares that no tables can exceed. The best tables may fall short of them.
std::vector<JobShares> shares_that_the_cabling_allows(const JobTraffic& traffic);

}  // namespace ibweave
