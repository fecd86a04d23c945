#pragma once

#include "plugin/live_groups.hpp"
#include "subnet/subnet.hpp"

namespace ibweave {

/// Routes OpenSM's groups under the operator's policy. Every call needs OpenSM's lock.
class MulticastStep {
public:
    /// An empty `policy_file` means no policy. `live` and `subnet` must outlive the step.
    MulticastStep(osm_subn_t& live, Subnet& subnet, std::string policy_file, Log log);

    /// Throws InputError, and keeps the policy it had, if the file is bad. Returns the policy's
    /// `rebalance` number, if there is a policy.
    std::optional<std::uint64_t> reload_policy();

    void ask_for_rebalance() { rebalance_due_ = true; }

    /// The subnet is about to be swept, so that ports have to be looked up again.
    void forget_fabric() { senders_of_rules_.reset(); }

    void route(const osm_mgrp_box_t& box);

    /// After a sweep's groups have all been routed.
    void advise_on_balance();

private:
    const osm_mgrp_box_t* box_of(Lid lid) const;
    void find_senders();
    Lid partner_of(const Mgid& mgid) const;
    Group as_one_group(const osm_mgrp_box_t& box) const;
    std::vector<Group> all_groups() const;
    void rebalance();

    osm_subn_t& live_;
    Subnet& subnet_;
    std::string policy_file_;
    Log log_;
    Policy policy_;
    bool rebalance_due_ = false;

    /// By rule: its senders, or none if any of them is not in the fabric.
    std::optional<std::vector<std::vector<EndpointIndex>>> senders_of_rules_;
};

}  // namespace ibweave
