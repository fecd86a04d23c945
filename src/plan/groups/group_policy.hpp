#pragma once

#include <functional>
#include <span>

#include "formats/config/policy_file.hpp"
#include "support/log.hpp"
#include "tables/lid_map.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

/// A group as the SA knows it.
struct SaGroup {
    Mgid mgid{};
    unsigned sl = 0;
    std::vector<EndpointIndex> members;
    std::vector<EndpointIndex> listeners;  ///< The members that have not joined to send only.
};

/// The operator's rules for groups, with their senders looked up in one fabric.
class GroupPolicy {
public:
    /// A sender may be switched off, so a name that is not found is logged, and its rule lets all
    /// members send.
    GroupPolicy(std::vector<GroupRule> rules, const Fabric& fabric, const LidMap& lids,
                const Log& log);

    /// What the one tree for the `groups` that share `lid` has to serve. `mlid_of` gives no_lid for
    /// a group that does not exist.
    Group group_for(Lid lid, std::span<const SaGroup> groups,
                    const std::function<Lid(const Mgid&)>& mlid_of) const;

    /// Whether each member of that group both sends and receives.
    bool lets_all_send(const Mgid& mgid) const;

    /// The MLID of the group's spare, or of the group whose spare it is. Else no_lid.
    Lid partner_of(const Mgid& mgid, const std::function<Lid(const Mgid&)>& mlid_of) const;

private:
    std::vector<GroupRule>::const_iterator rule_for(const Mgid& mgid) const;

    std::vector<GroupRule> rules_;
    std::vector<std::vector<EndpointIndex>> senders_;  ///< By rule.
    EndpointIndex endpoint_count_;
};

}  // namespace ibweave
