#pragma once

#include "experiments/experiment.hpp"

namespace ibweave {

Finding hypercube_types(const Workers& workers);
Finding hypercube_multicast(const Workers& workers);
Finding hypercube_embedding(const Workers& workers);

}  // namespace ibweave
