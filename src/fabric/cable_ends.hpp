#pragma once

#include <set>
#include <utility>

#include "fabric/fabric.hpp"

namespace ibweave {

/// A switch's GUID and one of its ports, which hold in a later fabric too.
using CableEnd = std::pair<Guid, Port>;
using CableEnds = std::set<CableEnd>;

inline CableEnd end_at(const Fabric& fabric, LinkIndex link) {
    return {fabric.switches()[fabric.links()[link].owner].guid, fabric.links()[link].port};
}

/// no_index unless a cable leads from there to a switch.
inline LinkIndex find_cable_end(const Fabric& fabric, CableEnd end) {
    const auto at = fabric.find_switch(end.first);
    return at && fabric.link_at(*at, end.second).leads_to_switch()
               ? fabric.link_index(*at, end.second)
               : no_index;
}

}  // namespace ibweave
