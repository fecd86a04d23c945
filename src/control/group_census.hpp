#pragma once

#include <map>
#include <span>

#include "formats/config/policy_file.hpp"
#include "formats/state/status_file.hpp"

namespace ibweave {

struct SaHoldings {
    std::uint64_t mlids = multicast_lid_count;  ///< As many as the smallest MFT holds.
    std::uint64_t mlids_used = 0;

    /// Whether each has members. Groups that neither a rule names nor a job has made are left out.
    std::map<Mgid, bool> groups;
};

/// The groups that the rules name, in their order, and then the SA's others.
Status::Multicast count_groups(std::span<const GroupRule> rules, SaHoldings sa);

/// What count_groups was given.
SaHoldings holdings_in(const Status::Multicast& multicast);

}  // namespace ibweave
