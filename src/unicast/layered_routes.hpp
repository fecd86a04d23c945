#pragma once

#include <optional>

#include "tables/lid_map.hpp"
#include "tables/memory.hpp"
#include "tables/unicast_routing.hpp"
#include "unicast/loads.hpp"
#include "unicast/repairs.hpp"

namespace ibweave {

/// Routes on up to `lanes` lanes, of which the first keeps to the terrain's order. Nothing unless
/// that makes paths between hosts shorter than one lane does.
std::optional<UnicastRouting> route_in_layers(const Terrain& terrain, const LidMap& lids,
                                              unsigned lanes);

/// `memory` must be of such routes. All three must outlive the result.
Repairs repairs_of_layers(const Fabric& fabric, const LidMap& lids, const Memory& memory,
                          bool ignore_speeds, const Workers& workers);

}  // namespace ibweave
