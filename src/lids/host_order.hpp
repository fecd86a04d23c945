#pragma once

#include "support/parallel.hpp"
#include "tables/path_selection.hpp"

namespace ibweave {

/// The engine's path selection, changed so that hosts whose places are in the `earlier` order
/// choose among each other as they did. With no such order, or one for another rule, it leaves room
/// for hosts to come.
PathSelection keep_host_order(const Fabric& fabric, unsigned lmc, PathSelection selection,
                              const std::optional<HostOrder>& earlier, const Workers& workers);

}  // namespace ibweave
