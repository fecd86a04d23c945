#pragma once

#include "tables/lft_snapshot.hpp"
#include "unicast/balance/up_down_context.hpp"

#include <optional>
#include <span>
#include <vector>

namespace ibweave {

/// The entries of one LID that were no allowed steps, by their switches in order.
struct Replacement {
    Lid lid = no_lid;
    std::vector<SwitchIndex> replaced;
    std::vector<SwitchIndex> loose;  ///< Those of them for which no snapshot had an allowed step.
};

/// By the switch where the LIDs end, and then in port order.
using Replacements = std::vector<std::vector<Replacement>>;

using TargetedReplacements = std::vector<std::pair<const Target*, const Replacement*>>;

/// Those of the LIDs that the `targets` list.
TargetedReplacements replacements_among(std::span<const Target> targets,
                                        const Replacements& replacements);

/// The LFTs that are repaired are the installed ones or the home routes. These are the others.
struct Spares {
    const SnapshotView& snapshot;
    bool are_installed;
};

/// Makes entries allowed steps. For each switch as a target, only the entries of `suspects(target)`
/// are looked at, which are in order. The `spares` are tried first for one that is replaced.
Replacements repair_entries(
    const UpDownContext& updown, const LidMap& lids, std::optional<Spares> spares,
    const std::function<std::span<const SwitchIndex>(SwitchIndex)>& suspects, Lfts& lfts,
    const Workers& workers);

}  // namespace ibweave
