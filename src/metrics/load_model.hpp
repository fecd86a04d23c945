#pragma once

#include "support/parallel.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

/// All that the loads and figures of a set of LFTs depend on, beside the LFTs themselves. Every
/// host sends to every other, and a link's load is the number of these routes that cross it.
struct LoadModel {
    const Fabric& fabric;
    const LidMap& lids;
    bool ignore_speeds = false;
    Workers workers = Workers();
};

}  // namespace ibweave
