#pragma once

#include "experiments/experiment.hpp"

namespace ibweave {

Finding tolerant_delivery(const Workers& workers);
Finding tolerant_throughput(const Workers& workers);
Finding tolerant_latency(const Workers& workers);
Finding tolerant_degradation(const Workers& workers);

}  // namespace ibweave
