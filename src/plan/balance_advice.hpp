#pragma once

#include "plan/plan.hpp"

namespace ibweave {

/// All that advice on the balance of one sweep's tables is made from.
struct Review {
    std::shared_ptr<const Sweep> sweep;
    Occasion occasion;
    std::vector<Group> groups;  ///< All, if their trees have had to follow other cabling.
    Mfts trees;                 ///< Theirs. Both are in the usable fabric.

    /// Whether it outdates the reviews of earlier sweeps.
    bool is_news() const {
        return occasion.is_first || occasion.has_changed || !sweep->lfts().repaired;
    }
};

/// Warns if a rebalance would be clearly better, or if new LFTs are far above the lower bound. That
/// can take a fresh routing, so it throws Cancelled soon after `stop` is requested.
void advise(const Review& review, const Algorithms& algorithms, const Log& log,
            const std::stop_token& stop = {});

}  // namespace ibweave
