#pragma once

#include "fabric/fabric.hpp"
#include "subnet/settings.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

struct Addressing {
    LidMap lids;

    /// What to store for the next run: every port of the fabric, and the reservations of absent
    /// ports that still hold.
    LidRecords records;
};

/// Chooses the LMC and gives every endpoint its LIDs: those in `records`, or else those it has, or
/// else a free block by its position. Logs what it kept and what it changed. Throws RoutingError,
/// naming an LMC that would do, if the LIDs do not fit.
Addressing address_fabric(const Fabric& fabric, const LidRecords& records, const Settings& settings,
                          const Log& log);

}  // namespace ibweave
