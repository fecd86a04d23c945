#pragma once

#include "plan/preparation.hpp"
#include "support/errors.hpp"

namespace ibweave {

/// Why a sweep's LFTs may deserve advice.
struct Occasion {
    bool is_first = false;      ///< Of this process, or since it has taken charge again.
    bool has_changed = false;   ///< The cabling has, or entries have for another cause than jobs.
    bool awaits_hosts = false;  ///< The engine has balanced them for more hosts than there are.
};

/// What the multicast trees of a sweep start from.
struct TreeStart {
    StoredTrees inherited;
    std::optional<MulticastRouter::Recabling> recabling;
    std::optional<TreesOnSls> installed;  ///< Nothing if none are known, or they are another SM's.
    bool may_change_with_lfts = false;
    bool rebalance = false;
};

using Notices = std::vector<std::pair<Notice, std::string>>;

/// A next sweep and the way to it. To drop it is to have rehearsed.
struct Proposal {
    std::shared_ptr<const Sweep> sweep;
    std::optional<Update> update;  ///< With its stages. Nothing if no earlier tables are known.
    TreeStart trees;
    Occasion occasion;

    double verify_seconds = 0;
    Notices notices;  ///< For the log. Among them is each algorithm that had to be given up on.
};

/// There is no proposal.
struct Refusal : RoutingError {
    Refusal(const RoutingError& cause, Notices said, bool had_sound_lfts)
        : RoutingError(cause), notices(std::move(said)), lacks_only_stages(had_sound_lfts) {}

    Notices notices;
    bool lacks_only_stages;  ///< There are sound LFTs, but no proven way to them.
};

/// It changes nothing, reads no file and logs nothing. All that it proposes has passed the
/// verifier. A `preparation` for the epoch's sweep gives a quicker repair of lost cables. Throws
/// Refusal.
Proposal plan(Epoch now, const Observation& observation, const Intent& intent,
              const Algorithms& algorithms = {}, const Preparation* preparation = nullptr);

}  // namespace ibweave
