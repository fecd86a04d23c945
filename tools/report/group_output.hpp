#pragma once

#include "formats/state/status_file.hpp"

namespace ibweave {

/// A line for each name in the policy, such as `"4711": 12 groups, 2 of them without members`, and
/// one for each run of groups that have no name.
std::vector<std::string> describe_groups(const Status::Multicast& multicast);

/// The same for the policy's groups without members alone.
std::vector<std::string> describe_empty_groups(const Status::Multicast& multicast);

/// "1000 of 1024 are left; ..."
std::string describe_mlids(const Status::Multicast& multicast);

}  // namespace ibweave
