#pragma once

#include <optional>

#include "fabric/fabric.hpp"
#include "plugin/opensm.hpp"
#include "subnet/settings.hpp"
#include "support/log.hpp"
#include "support/parallel.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

/// The part of the fabric that OpenSM's own port can reach, as of the latest discovery; nothing if
/// it has no switch. OpenSM's lock must be held.
std::optional<Fabric> read_live_fabric(osm_subn_t& subnet, const Workers& workers, const Log& log);

/// The LIDs that OpenSM has given out, whether or not they are those that it was asked to give.
LidMap read_live_lids(osm_subn_t& subnet, const Fabric& fabric);

/// Throws std::logic_error if OpenSM has no such switch.
osm_switch_t& live_switch(osm_subn_t& subnet, Guid guid);

}  // namespace ibweave
