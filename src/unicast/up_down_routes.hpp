#pragma once

#include <span>

#include "fabric/fabric.hpp"
#include "support/parallel.hpp"
#include "tables/lid_map.hpp"
#include "tables/unicast_tables.hpp"

namespace ibweave {

/// Complete tables, each entry on a shortest path that is legal under `rank`, with no attempt at
/// balance. An engine starts from these and rewrites the columns of the hosts.
UnicastTables route_up_down(const Fabric& fabric, const LidMap& lids,
                            std::span<const std::uint32_t> rank, const Workers& workers);

}  // namespace ibweave
