#pragma once

#include "lids/assignment.hpp"
#include "plan/settings.hpp"
#include "support/log.hpp"

namespace ibweave {

/// Chooses the LMC and gives every endpoint its LIDs: those in `records`, or else those it has, or
/// else a free block by its position. Warns of LIDs that move. Throws RoutingError, naming an LMC
/// that would do, if the LIDs do not fit.
Assignment address_fabric(const Topology& topology, const LidRecords& records,
                          const Settings& settings, const Log& log);

/// The LIDs that a sweep would give, by which files may name ports before there are any tables.
LidMap likely_lids(const Fabric& fabric, const Settings& settings = {},
                   const LidRecords& records = {});

}  // namespace ibweave
