#pragma once

#include "unicast/dor/shared_tree.hpp"
#include "unicast/dor/trunk_loads.hpp"

namespace ibweave {

/// Routes of which some no longer arrive, with what each attempt to mend them needs to know.
struct BrokenRoutes : LoadedRoutes {
    BrokenRoutes(TrunkRoutes given, TrunkLoads none);

    std::vector<TrunkTurn> turns;  ///< Those that they take, the busiest first.
    std::vector<bool> is_broken;   ///< By target.
};

/// Routes that all arrive, by turns that close no credit loop with each other or with the `tree`.
/// They are those of `start` as far as possible. Of two equal detours, the one that follows `home`
/// is taken. One over a trunk that `is_weak` is the last resort.
LoadedRoutes find_detours(const BrokenRoutes& start, const TrunkRoutes& home,
                          const std::vector<bool>& is_weak, const SharedTree& tree);

}  // namespace ibweave
