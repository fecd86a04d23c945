// Joins and leaves in a group whose members all send and receive, and whose tree is sound.

#pragma once

#include <optional>

#include "tables/mfts.hpp"
#include "verify/turn_set.hpp"

namespace ibweave {

/// Whether `tree` stays sound, with the same turns, when the endpoint at `port` joins or leaves and
/// only that port changes.
bool is_beside_a_member(const Fabric& fabric, const MulticastTree& tree, SwitchPort port);

/// The turns that packets also take once the endpoint at `port` has joined, and the ports of
/// `graft` are added to `tree`. Nothing if the graft alone cannot show that each member then gets
/// exactly one copy.
std::optional<std::vector<Turn>> follow_graft(const Fabric& fabric, const MulticastTree& tree,
                                              const MulticastTree& graft, SwitchPort port);

}  // namespace ibweave
