#pragma once

#include <ostream>

#include "fabric/fabric.hpp"

namespace ibweave {

/// A topology.conf for Slurm's tree plugin. Each node is under the leaf of its first port, and
/// the switches that join the same leaves are one.
void write_slurm_topology(std::ostream& output, const Fabric& fabric);

}  // namespace ibweave
