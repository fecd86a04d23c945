#pragma once

#include <span>

#include "fabric/fabric.hpp"
#include "formats/config/policy_file.hpp"

namespace ibweave {

/// Those of all jobs begin with these four bytes. "IW" is neither IPoIB's signature nor the SA's.
inline constexpr Mgid before_job_groups{0xFF, 0x12, 'I', 'W'};

struct JobGroupsRequest {
    std::string job;
    std::uint16_t pkey = 0xFFFF;
    std::optional<unsigned> trees;  ///< Otherwise one for each sender.
    bool has_spares = false;
};

/// The rules for a job's trees, and after them those for their spares. The MGIDs follow from the
/// job's name, the P_Key and the tree's number alone. Throws InputError if they are too many.
std::vector<GroupRule> rules_for_job(const Fabric& fabric, std::span<const EndpointIndex> senders,
                                     const JobGroupsRequest& request);

bool is_of_job(const Mgid& mgid, const std::string& job);

/// Nothing unless rules_for_job could have made that MGID.
std::optional<std::uint16_t> pkey_of_job_group(const Mgid& mgid);

}  // namespace ibweave
