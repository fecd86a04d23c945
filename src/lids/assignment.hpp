#pragma once

#include <functional>

#include "lids/host_slots.hpp"
#include "lids/lid_space.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

struct Assignment {
    LidMap lids;

    /// What to store for the next run: every port of the fabric, and the reservations of absent
    /// ports that still hold.
    LidRecords records;

    unsigned kept = 0;                  ///< Ports whose base LID is the one they had.
    unsigned moved = 0;                 ///< Ports that had a valid LID and now have another.
    unsigned reservations_dropped = 0;  ///< To make room.
};

/// Gives each endpoint its LIDs on record, or else those it has, or else a free block by position.
/// `renumber` goes straight to the last. `find_slots` is called only if a port needs a new block.
/// Throws RoutingError if the LIDs do not fit.
Assignment assign_lids(const LidSpace& space, unsigned lmc, const LidRecords& records,
                       bool renumber, const std::function<HostSlots()>& find_slots);

}  // namespace ibweave
