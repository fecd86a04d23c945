#pragma once

#include "update/stage.hpp"

namespace ibweave {

/// The entries that one SMP changes. The rest of the block stays as the switch holds it.
struct BlockWrite {
    SwitchIndex at = no_index;
    unsigned block = 0;
    std::vector<EntryChange> entries;
};

/// Writes that may overtake each other, the most useful first. They wait for the wave before.
using Wave = std::vector<BlockWrite>;

/// An order for the `entries` of a stage, which starts from the LFTs `before`. It brings the hosts'
/// traffic back soon, and breaks no route on the way that the stage leaves whole.
std::vector<Wave> order_writes(const Fabric& fabric, const LidMap& lids, const Lfts& before,
                               std::span<const EntryChange> entries);

}  // namespace ibweave
