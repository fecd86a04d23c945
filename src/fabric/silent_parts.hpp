#pragma once

#include "fabric/cable_ends.hpp"

namespace ibweave {

/// Parts that a discovery has missed, although the ports that lead to them are Active.
struct SilentParts {
    std::set<Guid> switches;
    CableEnds cables;  ///< Both ends of those between switches that were found.
};

/// Takes each of the `ports_without_peer` to lead to the switch that it did in `last`, and adds
/// what was there to `found`. The others stay listed.
SilentParts add_silent_parts(Inventory& found, const Fabric& last);

}  // namespace ibweave
