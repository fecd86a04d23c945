#pragma once

#include <optional>

#include "fabric/silent_parts.hpp"
#include "fabric/site_lists.hpp"
#include "plugin/opensm.hpp"
#include "support/log.hpp"
#include "support/parallel.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

struct LiveFabric {
    Fabric fabric;

    // Both ends of cables between switches.
    CableEnds unhealthy;             ///< As OpenSM calls them.
    std::vector<CableEnd> inactive;  ///< In a cold subnet, all of them.

    SilentParts silent;
};

/// The part of the fabric that OpenSM's own port can reach, as of the latest discovery; nothing if
/// it has no switch. Ports that are Active with no peer lead where they did in the `last` fabric.
/// OpenSM's lock must be held.
std::optional<LiveFabric> read_live_fabric(osm_subn_t& subnet, const SiteLists& site,
                                           const Workers& workers, const Log& log,
                                           const Fabric* last = nullptr);

/// Of all cables between switches.
CableEnds read_inactive_ends(const osm_subn_t& subnet);

bool is_up_without_peer(osm_subn_t& subnet, CableEnd end);

/// Whether OpenSM's last word on that port is that it is Armed or Active.
bool is_taken_for_up(osm_subn_t& subnet, CableEnd end);

/// The LIDs that OpenSM has given out, whether or not they are those that it was asked to give.
LidMap read_live_lids(osm_subn_t& subnet, const Fabric& fabric);

inline Guid guid_of(const osm_switch_t& live) {
    return Guid{cl_ntoh64(osm_node_get_node_guid(live.p_node))};
}

/// False for a switch that OpenSM is about to drop.
bool is_discovered(const osm_switch_t& live);

/// Null if OpenSM has no such switch.
osm_switch_t* find_live_switch(osm_subn_t& subnet, Guid guid);

}  // namespace ibweave
