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

/// When further LIDs that have a route may get another.
enum class OffsetMoves : std::uint8_t {
    Never,
    ForNewHosts,  ///< If hosts have come whose own routes cannot keep their offset balanced.
    Freely,       ///< To keep off the ports that base LIDs have moved to, and for balance.
};

/// Finds places for the loose entries of the further LIDs, and keeps each offset as balanced as the
/// base LIDs as far as the `moves` allow.
void repair_offsets(const RepairContext& context, const BaseRepair& base, OffsetMoves moves,
                    const KnownStart* known, Lfts& lfts);

}  // namespace ibweave
