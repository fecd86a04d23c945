#pragma once

#include "tables/lfts.hpp"
#include "unicast/balance/up_down_context.hpp"

namespace ibweave {

/// The hosts' LIDs at one offset, and those of their other LIDs that their routes should avoid.
class LidOffset {
public:
    /// The offsets below `routed` are to be avoided.
    LidOffset(const UpDownContext& updown, const LidMap& lids, unsigned offset, unsigned routed);

    /// Those of the context, with this offset's LIDs in place of the base LIDs.
    const std::vector<Target>& targets() const { return targets_; }

    /// Calls `visit` with the other LIDs of the host that `lid` belongs to.
    template <typename Visit>
    void for_each_sibling(Lid lid, Visit visit) const {
        const LidBlock block = lids_.block(lids_.owner(lid));
        for (unsigned other = 0; other < std::min(routed_, block.size); ++other) {
            if (other != offset_) visit(block.base + other);
        }
    }

    /// The most LIDs of one host that `at` sends by one port, if it spreads them evenly.
    unsigned share_of_a_port(SwitchIndex at, SwitchIndex target) const;

    /// Those of the `sources` whose port for `lid` has its share of the host's LIDs without it,
    /// and at least the `fewest`. `shares` is by switch, and is 0 where that is not known yet for
    /// this target.
    std::vector<SwitchIndex> find_crowded(const Lfts& lfts, SwitchIndex target, Lid lid,
                                          std::span<const SwitchIndex> sources,
                                          std::span<std::uint8_t> shares,
                                          unsigned fewest = 1) const;

    void avoid_offsets_below(unsigned routed) { routed_ = routed; }

private:
    const UpDownContext& updown_;
    const LidMap& lids_;
    unsigned offset_;
    unsigned routed_;
    std::vector<Target> targets_;
};

}  // namespace ibweave
