#pragma once

#include "plugin/courier.hpp"
#include "support/log.hpp"

namespace ibweave {

/// Brings the records up to date with a discovery, and reads what they then lack. It needs OpenSM's
/// lock, and gives it up while it waits. Nothing if there was nothing to read.
std::optional<Courier::Outcome> read_tables(osm_opensm_t& opensm, Courier& courier, const Log& log);

/// Whether each switch that OpenSM has is either sick, or has been read and has confirmed its LFT.
bool are_tables_known(const osm_subn_t& subnet, const SwitchRecords& records);

}  // namespace ibweave
