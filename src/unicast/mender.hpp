#pragma once

#include "tables/chart.hpp"
#include "unicast/terrain.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace ibweave {

/// The entries of one LID that were no allowed steps, by their switches in order.
struct Amendment {
    Lid lid = no_lid;
    std::vector<SwitchIndex> replaced;
    std::vector<SwitchIndex> loose;  ///< Those of them for which no chart had an allowed step.
};

/// By the switch where the LIDs end, and then in port order.
using Amendments = std::vector<std::vector<Amendment>>;

/// The charts that entries come from.
struct Sources {
    const Overlay& installed;
    const Overlay* spare;  ///< Tried first for an entry that has to be replaced. It may be null.
};

/// Makes entries allowed steps. For each switch as a target, only the entries of `suspects(target)`
/// are looked at, which are in order.
Amendments mend_entries(const Terrain& terrain, const LidMap& lids, Sources sources,
                        const std::function<std::span<const SwitchIndex>(SwitchIndex)>& suspects,
                        UnicastTables& tables, const Workers& workers);

/// Calls `visit(target, amendment)` for the LIDs whose routes count as load.
template <typename Visit>
void for_each_loaded(const Terrain& terrain, const Amendments& amendments, Visit visit) {
    for (const Target& target : terrain.targets) {
        for (const Amendment& amendment : amendments[target.at]) {
            if (std::ranges::find(target.base_lids, amendment.lid) != target.base_lids.end())
                visit(target, amendment);
        }
    }
}

}  // namespace ibweave
