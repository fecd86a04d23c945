#pragma once

#include "experiments/experiment.hpp"

namespace ibweave {

Finding mlid_against_unicast(const Workers& workers);
Finding mlid_against_shared_tree(const Workers& workers);

}  // namespace ibweave
