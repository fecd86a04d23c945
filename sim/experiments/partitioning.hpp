#pragma once

#include "experiments/experiment.hpp"

namespace ibweave {

Finding partitions_against_baselines(const Workers& workers);
Finding partition_balancing(const Workers& workers);

}  // namespace ibweave
