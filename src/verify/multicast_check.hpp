#pragma once

#include "tables/mfts.hpp"
#include "verify/fault.hpp"
#include "verify/turn_set.hpp"

namespace ibweave {

/// Floods `tree` from every sender, notes lost, duplicate and stray copies, and returns the turns
/// that the packets take between switches.
std::vector<Turn> flood_group(const Fabric& fabric, const Group& group, const MulticastTree& tree,
                              Faults& faults);

/// The group in which every endpoint that the masks lead to both sends and receives.
Group group_in_masks(const Fabric& fabric, Lid lid, const MulticastTree& tree);

}  // namespace ibweave
