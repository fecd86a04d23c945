#pragma once

#include <span>

#include "fabric/grid.hpp"
#include "topology/switch_graph.hpp"

namespace ibweave {

/// Two switches with fewer or more cables between them than the shape has.
struct Deviation {
    SwitchIndex one = no_index;
    SwitchIndex other = no_index;
    int surplus = 0;  ///< Negative if cables are missing.

    // The free ports that such cables have elsewhere in the shape, as far as that shows.
    std::vector<Port> ports;
    std::vector<Port> other_ports;
};

/// `levels` are by switch, from the top. Parts that follow no pattern have no deviation.
std::vector<Deviation> deviations_from_a_tree(const Fabric& fabric,
                                              std::span<const unsigned> levels);

std::vector<Deviation> deviations_from_a_grid(const Fabric& fabric, const Embedding& embedding);

}  // namespace ibweave
