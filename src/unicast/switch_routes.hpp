#pragma once

#include <span>

#include "fabric/fabric.hpp"
#include "tables/lid_map.hpp"
#include "tables/unicast_tables.hpp"

namespace ibweave {

/// Routes all LIDs on `target` alike. `steps` has, by switch, the parallel links to the next one.
/// Those are shared out by the destination's port, which no other host's coming changes.
void fill_columns(const Fabric& fabric, const LidMap& lids,
                  std::span<const std::span<const LinkIndex>> steps, SwitchIndex target,
                  UnicastTables& tables);

}  // namespace ibweave
