#pragma once

#include "multicast/lid_sharing.hpp"

namespace ibweave {

/// Makes up to `merges` merges, the most similar groups first, and returns for each group the index
/// of the one it has become part of: its own if it stays. Only groups that name no LID, have one
/// SL and have a switch in common are merged.
std::vector<std::uint32_t> choose_merges(std::vector<Group> groups,
                                         std::vector<Footprint> footprints,
                                         EndpointIndex endpoint_count, std::size_t merges);

}  // namespace ibweave
