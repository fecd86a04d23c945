#pragma once

#include "fabric/fabric.hpp"
#include "topology/recognise/mport_tree.hpp"

namespace ibweave {

/// A k-ary n-tree with one more tree beside it, of one root. Each host has a second port on a leaf
/// of that, and that leaf has a cable to the host's own. The new switches and ports come after the
/// old ones, which keep their indices, and the second ports are in the order of `tree.hosts`.
Fabric with_spare_hardware(const Fabric& fabric, const MportTree& tree);

}  // namespace ibweave
