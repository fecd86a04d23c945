#include "plan/groups/group_policy.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "formats/text/port_names.hpp"
#include "support/errors.hpp"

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

GroupPolicy::GroupPolicy(std::vector<GroupRule> rules, const Fabric& fabric, const LidMap& lids,
                         const Log& log)
    : rules_(std::move(rules)), senders_(rules_.size()), endpoint_count_(fabric.endpoint_count()) {
    if (rules_.empty()) return;
    const PortNames names(fabric, lids);
    for (std::size_t rule = 0; rule < rules_.size(); ++rule) {
        try {
            for (const std::string& name : rules_[rule].senders)
                senders_[rule].push_back(names.find(name).endpoint);
        } catch (const InputError& error) {
            std::string cause = error.what();
            std::erase(cause, '\n');
            log(Notice::SenderUnknown,
                fmt::format("policy: groups[{}] lets all members send, since {}", rule, cause));
            senders_[rule].clear();
        }
    }
}

std::vector<GroupRule>::const_iterator GroupPolicy::rule_for(const Mgid& mgid) const {
    return std::ranges::find_if(rules_, [&](const GroupRule& rule) { return rule.matches(mgid); });
}

/// Any member may send, whatever its join state, unless the policy names the senders.
bool GroupPolicy::lets_all_send(const Mgid& mgid) const {
    const auto rule = rule_for(mgid);
    return rule == rules_.end() || senders_[rule - rules_.begin()].empty();
}

Group GroupPolicy::group_for(Lid lid, std::span<const SaGroup> groups,
                             const std::function<Lid(const Mgid&)>& mlid_of) const {
    Group whole{.lid = lid, .weight = 0};
    std::vector<bool> sends(endpoint_count_);
    std::vector<bool> receives(endpoint_count_);
    for (const SaGroup& group : groups) {
        const auto rule = rule_for(group.mgid);
        const bool anyone_sends = lets_all_send(group.mgid);
        for (const EndpointIndex port :
             anyone_sends ? group.members : senders_[rule - rules_.begin()])
            sends[port] = true;
        for (const EndpointIndex port : anyone_sends ? group.members : group.listeners)
            receives[port] = true;
        whole.weight = std::max(whole.weight, rule != rules_.end() ? rule->weight : 1);
        if (!anyone_sends && groups.size() == 1) whole.mode = rule->mode;
        // The plain SLs all travel alike.
        whole.sl = std::max(whole.sl, group.sl);
        if (whole.partner == no_lid) whole.partner = partner_of(group.mgid, mlid_of);
    }
    whole.senders = marked(sends);
    whole.receivers = marked(receives);
    return whole;
}

Lid GroupPolicy::partner_of(const Mgid& mgid,
                            const std::function<Lid(const Mgid&)>& mlid_of) const {
    for (const GroupRule& rule : rules_) {
        if (!rule.spare_of || (rule.mgid != mgid && rule.spare_of != mgid)) continue;
        if (const Lid lid = mlid_of(rule.mgid == mgid ? *rule.spare_of : rule.mgid); lid != no_lid)
            return lid;
    }
    return no_lid;
}

}  // namespace ibweave
