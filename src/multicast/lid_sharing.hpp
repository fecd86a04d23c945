#pragma once

#include <span>

#include "multicast/switch_tree.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

/// The switches on which a tree needs its LID for itself, sorted.
using Footprint = std::vector<SwitchIndex>;

Footprint footprint_of(const Fabric& fabric, const Group& group, const MulticastTree& tree);

/// A LID for each tree among the first `table_size` multicast LIDs, or no_lid where none is left. A
/// group that names its LID has it to itself. If there are too few for the others, trees that have
/// no switch in common share one.
std::vector<Lid> give_out_lids(std::span<const Group> groups, std::span<const Footprint> footprints,
                               SwitchIndex switch_count, unsigned table_size);

}  // namespace ibweave
