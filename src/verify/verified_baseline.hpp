#pragma once

#include "support/parallel.hpp"
#include "tables/lfts.hpp"
#include "tables/lid_map.hpp"
#include "verify/revision.hpp"
#include "verify/turn_set.hpp"

namespace ibweave {

/// Tables on one VL with their turns, by which later tables can be judged from what differs.
struct VerifiedBaseline {
    /// All three must outlive it. Throws unless the tables are sound.
    VerifiedBaseline(const Fabric& routed, const LidMap& addresses, const Lfts& proven,
                     const Workers& workers);

    /// `lost` is what links_lost gave. Throws std::invalid_argument unless the tables are of
    /// the same size.
    Revision revision(const Lfts& later, std::span<const LinkIndex> lost,
                      const Workers& workers) const;

    const Fabric& fabric;
    const LidMap& lids;
    const Lfts& lfts;
    TurnSet turns;
    TurnSet turns_of_hosts;  ///< Those that the packets of hosts take.
    std::shared_ptr<const ChannelHeights> heights;
    std::vector<std::uint32_t> entries_on_link;
};

}  // namespace ibweave
