#pragma once

#include <optional>

#include "support/parallel.hpp"
#include "tables/lfts.hpp"
#include "tables/lid_map.hpp"
#include "verify/fault.hpp"
#include "verify/revision.hpp"
#include "verify/turn_set.hpp"

namespace ibweave {

/// The turns of all routes, or nothing if some entry leads neither to a switch nor to its LID's
/// owner. If there are turns and they form no cycle, every route arrives.
std::optional<TurnSet> collect_turns(const Fabric& fabric, const LidMap& lids, const Lfts& lfts,
                                     const Workers& workers);

/// The same from a revision's switches alone. It includes all the turns from before, and is
/// also nothing if they close a cycle.
std::optional<TurnSet> collect_revised_turns(const Fabric& fabric, const LidMap& lids,
                                             const Lfts& lfts, const Revision& revision);

/// Follows every route, notes those that do not arrive, and returns the turns of those that do.
TurnSet follow_all_routes(const Fabric& fabric, const LidMap& lids, const Lfts& lfts,
                          Faults& faults);

}  // namespace ibweave
