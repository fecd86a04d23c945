#pragma once

#include "lids/assignment.hpp"
#include "subnet/settings.hpp"

namespace ibweave {

/// Chooses the LMC and gives every endpoint its LIDs: those in `records`, or else those it has, or
/// else a free block by its position. Warns of LIDs that move. Throws RoutingError, naming an LMC
/// that would do, if the LIDs do not fit.
Assignment address_fabric(const Fabric& fabric, const LidRecords& records, const Settings& settings,
                          const Log& log);

}  // namespace ibweave
