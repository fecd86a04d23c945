#pragma once

#include <ostream>

#include "fabric/fabric.hpp"

namespace ibweave {

enum class SlurmSyntax : std::uint8_t { Conf, Yaml };

/// A topology.conf or topology.yaml for Slurm's tree plugin. Each node is under the leaf of its
/// first port, and the switches that join the same leaves are one. It writes nothing if no node has
/// a name.
void write_slurm_topology(std::ostream& output, const Fabric& fabric,
                          SlurmSyntax syntax = SlurmSyntax::Conf);

}  // namespace ibweave
