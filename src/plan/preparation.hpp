#pragma once

#include "plan/epoch.hpp"
#include "verify/verified_baseline.hpp"

namespace ibweave {

/// Most of the work of the sweep after `sweep`, should that find only that cables are lost.
struct Preparation {
    std::shared_ptr<const Sweep> sweep;
    VerifiedBaseline baseline;
    PreparedRepair repair;
};

/// Null if the engine cannot prepare, or parts are excluded.
std::unique_ptr<Preparation> prepare_for_faults(std::shared_ptr<const Sweep> sweep);

}  // namespace ibweave
