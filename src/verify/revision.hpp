#pragma once

// The count of loads, the collection of turns and the turns of a transition each stand in two
// forms. The one for whole LFTs handles many LIDs at once, in vector code and on all cores. The one
// for a revision follows the few routes to one LID that pass a changed entry. The first would make
// the repair of a lost cable several times slower, and the second has no use without a baseline.
// prepared_repair_test.cpp holds them against each other.

#include "tables/lfts.hpp"
#include "verify/channel_heights.hpp"

#include <memory>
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
    std::shared_ptr<const ChannelHeights> heights;  ///< Of `turns_before`.
    std::vector<RevisedLid> lids;                   ///< In order.
};

}  // namespace ibweave
