#pragma once

#include <span>

#include "subnet/settings.hpp"
#include "tables/table_set.hpp"

namespace ibweave {

/// Addresses and routes the fabric and the groups, as `ibweave route` would.
TableSet fresh_tables(const Fabric& fabric, const Settings& settings, std::span<const Group> groups,
                      const Log& log);

}  // namespace ibweave
