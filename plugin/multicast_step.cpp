#include "plugin/multicast_step.hpp"

#include <fmt/core.h>

#include <bit>

#include "formats/line_reader.hpp"
#include "formats/port_names.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

std::vector<EndpointIndex> marked(const std::vector<bool>& marks) {
    std::vector<EndpointIndex> ports;
    for (EndpointIndex port = 0; port < marks.size(); ++port) {
        if (marks[port]) ports.push_back(port);
    }
    return ports;
}

}  // namespace

MulticastStep::MulticastStep(osm_subn_t& live, Subnet& subnet, std::string policy_file, Log log)
    : live_(live), subnet_(subnet), policy_file_(std::move(policy_file)), log_(std::move(log)) {}

std::optional<std::uint64_t> MulticastStep::reload_policy() {
    if (policy_file_.empty()) return std::nullopt;
    std::ifstream input = open_for_reading(policy_file_);
    Policy fresh = read_policy(input, policy_file_);
    if (fresh == policy_) return policy_.rebalance;
    policy_ = std::move(fresh);
    forget_fabric();
    log_(Severity::Information, fmt::format("policy {} is in force, with {} rules",
                                            quote(policy_file_), policy_.rules.size()));
    return policy_.rebalance;
}

void MulticastStep::route(const osm_mgrp_box_t& box) {
    if (!subnet_.routed()) throw RoutingError("the unicast tables are not ibweave's");
    if (!senders_of_rules_) find_senders();
    // OpenSM clears a deleted group's masks without calling the engine.
    subnet_.drop_groups([&](Lid lid) { return box_of(lid) == nullptr; });
    if (std::exchange(rebalance_due_, false)) rebalance();
    const Group group = as_one_group(box);
    install_tree(live_, subnet_.fabric(), group.lid, subnet_.route_group(group));
    osm_log(&live_.p_osm->log, OSM_LOG_VERBOSE,
            "ibweave: group %#06x routed for %zu receivers, verified\n", number(group.lid),
            group.receivers.size());
}

const osm_mgrp_box_t* MulticastStep::box_of(Lid lid) const {
    return static_cast<const osm_mgrp_box_t*>(
        live_.mboxes[number(lid) - number(first_multicast_lid)]);
}

/// A sender may be switched off, so a name that is not found does not spoil the policy.
void MulticastStep::find_senders() {
    senders_of_rules_.emplace();
    if (policy_.rules.empty()) return;
    const PortNames names(subnet_.fabric(), subnet_.lids());
    for (const GroupRule& rule : policy_.rules) {
        std::vector<EndpointIndex>& senders = senders_of_rules_->emplace_back();
        for (const std::string& name : rule.senders) {
            try {
                senders.push_back(names.find(name).endpoint);
            } catch (const InputError& error) {
                std::string cause = error.what();
                std::erase(cause, '\n');
                log_(Severity::Warning,
                     fmt::format("policy: groups[{}] lets all members send, since {}",
                                 senders_of_rules_->size() - 1, cause));
                senders.clear();
                break;
            }
        }
    }
}

Lid MulticastStep::partner_of(const Mgid& mgid) const {
    for (const GroupRule& rule : policy_.rules) {
        if (!rule.spare_of || (rule.mgid != mgid && rule.spare_of != mgid)) continue;
        auto other = std::bit_cast<ib_gid_t>(rule.mgid == mgid ? *rule.spare_of : rule.mgid);
        if (const osm_mgrp_t* live = osm_get_mgrp_by_mgid(&live_, &other))
            return Lid{cl_ntoh16(live->mlid)};
    }
    return no_lid;
}

/// Any member may send, and OpenSM does not report a change of join state. So unless the policy
/// names the senders, every member both sends and receives.
Group MulticastStep::as_one_group(const osm_mgrp_box_t& box) const {
    Group whole{.lid = Lid{box.mlid}, .weight = 0};
    const std::vector<GroupRule>& rules = policy_.rules;
    const std::vector<LiveGroup> groups = read_live_groups(box, subnet_.fabric());
    std::vector<bool> sends(subnet_.fabric().endpoint_count());
    std::vector<bool> receives(sends.size());
    for (const LiveGroup& group : groups) {
        const auto rule = std::ranges::find_if(
            rules, [&](const GroupRule& each) { return each.matches(group.mgid); });
        const auto* named =
            rule != rules.end() ? &(*senders_of_rules_)[rule - rules.begin()] : nullptr;
        const bool anyone_sends = named == nullptr || named->empty();
        for (const EndpointIndex port : anyone_sends ? group.members : *named) sends[port] = true;
        for (const EndpointIndex port : anyone_sends ? group.members : group.listeners)
            receives[port] = true;
        whole.weight = std::max(whole.weight, rule != rules.end() ? rule->weight : 1);
        if (!anyone_sends && groups.size() == 1) whole.mode = rule->mode;
        // The plain levels all travel alike.
        whole.service_level = std::max(whole.service_level, group.service_level);
        if (whole.partner == no_lid) whole.partner = partner_of(group.mgid);
    }
    whole.senders = marked(sends);
    whole.receivers = marked(receives);
    return whole;
}

std::vector<Group> MulticastStep::all_groups() const {
    std::vector<Group> groups;
    for (Lid lid = first_multicast_lid; lid <= last_multicast_lid; lid = lid + 1) {
        if (box_of(lid) != nullptr) groups.push_back(as_one_group(*box_of(lid)));
    }
    return groups;
}

void MulticastStep::advise_on_balance() {
    if (senders_of_rules_ && subnet_.trees_need_judging()) subnet_.advise_on_trees(all_groups());
}

void MulticastStep::rebalance() {
    Stopwatch stopwatch;
    const std::vector<Group> groups = all_groups();
    subnet_.rebalance(groups);
    log_(Severity::Information,
         fmt::format("rebalanced {} groups in {:.3f} s", groups.size(), stopwatch.lap()));
}

}  // namespace ibweave
