#pragma once

#include "plugin/live_groups.hpp"
#include "subnet/driver.hpp"
#include "subnet/groups/group_policy.hpp"

namespace ibweave {

/// Routes OpenSM's groups under the operator's policy. Every call needs OpenSM's lock.
class MulticastStep {
public:
    /// The arguments must outlive the step. `policy` may change only as a sweep begins.
    MulticastStep(osm_subn_t& live, SubnetDriver& subnet, const Policy& policy, Log log);

    /// Between these two calls OpenSM asks for all groups under one hold of its lock, so none can
    /// be deleted meanwhile. The second needs no lock.
    void begin_sweep();
    void end_sweep() { phase_ = Phase::BetweenSweeps; }

    bool is_between_sweeps() const { return phase_ == Phase::BetweenSweeps; }

    void route(const osm_mgrp_box_t& box);

private:
    enum class Phase : std::uint8_t { BetweenSweeps, FirstInSweep, LaterInSweep };

    const osm_mgrp_box_t* box_of(Lid lid) const;
    Group read_group(Lid lid) const;

    osm_subn_t& live_;
    SubnetDriver& subnet_;
    const Policy& policy_;
    Log log_;
    std::optional<GroupPolicy> rules_in_fabric_;
    Phase phase_ = Phase::BetweenSweeps;
};

}  // namespace ibweave
