#pragma once

#include "demand/demand.hpp"
#include "support/parallel.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

/// All that the loads and figures of a set of LFTs depend on, beside the LFTs themselves.
struct LoadModel {
    const Fabric& fabric;
    const LidMap& lids;
    Demand demand;
    bool ignore_speeds = false;
    Workers workers = Workers();
};

}  // namespace ibweave
