#pragma once

#include <span>

#include "network/table_routing.hpp"
#include "subnet/settings.hpp"

namespace ibweave {

/// Addresses and routes the fabric and the groups, as `ibweave route` would.
TableSet route_for_simulation(const Fabric& fabric, const Settings& settings,
                              std::span<const Group> groups, const Log& log);

}  // namespace ibweave
