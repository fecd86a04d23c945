#pragma once

#include "tables/lfts.hpp"
#include "verify/turn_set.hpp"

#include <vector>

namespace ibweave {

/// Where the routes to one LID differ from the earlier ones.
struct RevisedLid {
    Lid lid = no_lid;

    /// First the `changed` ones, whose entry is new or names a lost port; then all from which a
    /// packet can get there, by either version of each entry.
    std::vector<SwitchIndex> switches;
    std::size_t changed = 0;
};

/// How tables for a fabric that has lost cables differ from proven ones.
struct Revision {
    const Lfts& before;
    const TurnSet& turns_before;
    const TurnSet& turns_of_hosts_before;
    std::vector<RevisedLid> lids;  ///< In order.
};

}  // namespace ibweave
