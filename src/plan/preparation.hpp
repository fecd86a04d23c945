#pragma once

#include "jobs/running_jobs.hpp"
#include "plan/delta.hpp"
#include "plan/epoch.hpp"
#include "verify/verified_baseline.hpp"

namespace ibweave {

/// Most of the work of the sweep after `sweep`, should that find only that cables are lost. It
/// never changes, so threads can share it.
struct Preparation {
    std::shared_ptr<const Sweep> sweep;
    Delta delta;  ///< Of its own fabric.
    SnapshotView in_switches;
    std::unique_ptr<const PreparedRepair> repair;
    std::optional<RunningJobs> jobs;  ///< Nothing unless routes were moved, and only for jobs.
    VerifiedBaseline of_usable;
    std::optional<VerifiedBaseline> of_whole;  ///< Nothing while no part is excluded.
};

/// Null if the engine cannot prepare, or a switch is sick.
std::shared_ptr<const Preparation> prepare_for_faults(std::shared_ptr<const Sweep> sweep);

}  // namespace ibweave
