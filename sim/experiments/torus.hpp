#pragma once

#include "experiments/experiment.hpp"

namespace ibweave {

Finding torus_switching(const Workers& workers);
Finding torus_adaptivity(const Workers& workers);
Finding torus_packet_copy(const Workers& workers);
Finding torus_deadlock_freedom(const Workers& workers);

}  // namespace ibweave
