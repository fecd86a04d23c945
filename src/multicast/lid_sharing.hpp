#pragma once

#include <span>

#include "multicast/switch_tree.hpp"
#include "tables/mfts.hpp"
#include "tables/routed_groups.hpp"

namespace ibweave {

/// The switches on which a tree needs its LID for itself, sorted.
using Footprint = std::vector<SwitchIndex>;

Footprint footprint_of(const Fabric& fabric, const Group& group, const MulticastTree& tree);

/// A LID for each tree among the first `table_size` multicast LIDs, or no_lid where none is left. A
/// group that names its LID has it to itself. If there are too few for the others, trees that have
/// no switch in common share one.
std::vector<Lid> give_out_lids(std::span<const Group> groups, std::span<const Footprint> footprints,
                               SwitchIndex switch_count, unsigned table_size);

/// Gives channels the LIDs that they had in `previous`, and merges again those that were merged. A
/// group is known by its name, or else by its place in the list. A LID is not inherited if it lies
/// past `table_size` or some group now names it.
void inherit_lids(std::span<RoutedGroup> groups, std::span<const RoutedGroup> previous,
                  unsigned table_size);

}  // namespace ibweave
