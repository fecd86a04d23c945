#pragma once

#include "harness/plain_judge.hpp"
#include "topology/host_distances.hpp"

namespace ibweave::testing {

/// What the switches hold at one moment.
struct Installed {
    Lfts lfts;
    Mfts mfts;
};

/// Judges one stage by sending every packet along every mix of its two ends.
struct StageJudge {
    bool can_loop(const Installed& before, const Installed& after) const;

    /// Whether a host that reaches a LID before the stage can miss it meanwhile.
    bool can_drop(const Lfts& before, const Lfts& after) const;

    const Fabric& fabric;
    const LidMap& lids;
    std::vector<bool> active = std::vector(fabric.link_count(), true);
    VlAssignment vls;
    std::vector<SwitchIndex> sources = switches_with_hosts(fabric);
};

/// The entries that lose their port between `before` and `after`, but have one in `last`.
std::size_t count_blanked(const Lfts& before, const Lfts& after, const Lfts& last);

}  // namespace ibweave::testing
