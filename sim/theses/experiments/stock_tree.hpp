#pragma once

#include "fabric/fabric.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

/// The masks that OpenSM's own builder gives a group of host ports under minhop.
MulticastTree stock_tree(const Fabric& fabric, const Group& group);

}  // namespace ibweave
