#pragma once

#include "unicast/balance/relief.hpp"
#include "unicast/repair/entry_repair.hpp"
#include "unicast/repair/repair_context.hpp"

namespace ibweave {

/// What a repair has done when it comes to the further LIDs.
struct BaseRepair {
    const UpDownContext& updown;
    const Replacements& replacements;  ///< Of all LIDs.
    std::span<const Relief::Entry> moved;
    double peak;
};

/// Finds places for the loose entries of the further LIDs. If it `may_move_others`, it also keeps
/// them off the ports that base LIDs have moved to, and each offset as balanced as those.
void repair_offsets(const RepairContext& context, const BaseRepair& base, bool may_move_others,
                    const KnownStart* known, Lfts& lfts);

}  // namespace ibweave
