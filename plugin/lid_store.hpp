#pragma once

#include "plugin/opensm.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

// OpenSM has no hook for LIDs. Its LID manager follows the guid2lid database, though, so writing
// that just before it runs decides every LID. OpenSM's lock must be held.

LidRecords read_lid_store(osm_lid_mgr_t& manager);

/// Replaces the database. The LID manager saves it once it has given the LIDs out.
void write_lid_store(osm_lid_mgr_t& manager, const LidRecords& records);

}  // namespace ibweave
