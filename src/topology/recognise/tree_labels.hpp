#pragma once

#include <optional>

#include "topology/recognise/mport_tree.hpp"
#include "topology/recognise/tree_heights.hpp"

namespace ibweave {

/// For heights that search_heights has offered. Nothing if the switches need more labels than a
/// tree of that shape has.
std::optional<MportTree> label_tree(const Fabric& fabric, const SwitchGraph& graph, TreeShape shape,
                                    const Heights& heights);

}  // namespace ibweave
