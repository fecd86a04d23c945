#pragma once

#include <optional>

#include "tables/lid_map.hpp"
#include "topology/hierarchy.hpp"

namespace ibweave {

/// The smallest LMC that gives a port at least `ways` LIDs. It may exceed largest_lmc.
unsigned lmc_for(std::size_t ways);

/// Enough for a LID on each way from a leaf to the top, up to largest_lmc.
unsigned useful_lmc(const Fabric& fabric, const Workers& workers);

/// The LMC that most hosts have in `records`, if any host is on record.
std::optional<unsigned> lmc_on_record(const Fabric& fabric, const LidRecords& records);

/// The LMC that most hosts have now.
unsigned lmc_found(const Fabric& fabric);

}  // namespace ibweave
