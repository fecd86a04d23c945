#pragma once

#include "metrics/load_model.hpp"
#include "topology/topology.hpp"

namespace ibweave {

/// What an engine is asked to route.
struct Request : LoadModel {
    Topology topology{fabric, workers};
    unsigned vls = 1;  ///< The most that may be used.
};

}  // namespace ibweave
