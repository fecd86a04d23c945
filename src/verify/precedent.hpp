#pragma once

#include "support/parallel.hpp"
#include "tables/lid_map.hpp"
#include "tables/unicast_tables.hpp"
#include "verify/revision.hpp"
#include "verify/turn_set.hpp"

#include <optional>

namespace ibweave {

/// Tables on one lane with their turns, by which later tables can be judged from what differs.
struct Precedent {
    /// All three must outlive it. Throws std::bad_optional_access if an entry leads nowhere.
    Precedent(const Fabric& routed, const LidMap& addresses, const UnicastTables& proven,
              const Workers& workers);

    /// Both directions of each cable between switches that is gone. Nothing if anything else has
    /// changed that routing could see.
    std::optional<std::vector<LinkIndex>> links_lost(const Fabric& later,
                                                     const LidMap& later_lids) const;

    /// `lost` is what links_lost gave. Throws std::invalid_argument unless the tables are of
    /// the same size.
    Revision revision(const UnicastTables& later, std::span<const LinkIndex> lost,
                      const Workers& workers) const;

    const Fabric& fabric;
    const LidMap& lids;
    const UnicastTables& tables;
    TurnSet turns;
    TurnSet turns_of_hosts;  ///< Those that the packets of hosts take.
};

}  // namespace ibweave
