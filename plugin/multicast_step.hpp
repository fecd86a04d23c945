#pragma once

#include "plugin/live_groups.hpp"
#include "subnet/driver.hpp"
#include "subnet/groups/group_policy.hpp"

namespace ibweave {

/// Routes OpenSM's groups under the operator's policy. Every call needs OpenSM's lock.
class MulticastStep {
public:
    /// An empty `policy_file` means no policy. `live` and `subnet` must outlive the step.
    MulticastStep(osm_subn_t& live, SubnetDriver& subnet, std::string policy_file, Log log);

    /// Throws InputError, and keeps the policy it had, if the file is bad. Returns the policy's
    /// `rebalance` number, if there is a policy.
    std::optional<std::uint64_t> reload_policy();

    /// Between these two calls OpenSM asks for all groups under one hold of its lock, so none can
    /// be deleted meanwhile. The second needs no lock.
    void begin_sweep();
    void end_sweep() { phase_ = Phase::BetweenSweeps; }

    void route(const osm_mgrp_box_t& box);

private:
    enum class Phase : std::uint8_t { BetweenSweeps, FirstInSweep, LaterInSweep };

    const osm_mgrp_box_t* box_of(Lid lid) const;
    Group read_group(Lid lid) const;

    osm_subn_t& live_;
    SubnetDriver& subnet_;
    std::string policy_file_;
    Log log_;
    Policy policy_;
    std::optional<GroupPolicy> rules_in_fabric_;
    Phase phase_ = Phase::BetweenSweeps;
};

}  // namespace ibweave
