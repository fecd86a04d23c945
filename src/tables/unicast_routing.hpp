#pragma once

#include <vector>

#include "tables/path_selection.hpp"
#include "tables/unicast_tables.hpp"

namespace ibweave {

/// What a unicast engine produces.
struct UnicastRouting {
    UnicastTables tables;

    /// By switch: its place in a total order, in which every switch but the first has an earlier
    /// neighbour. A step to an earlier switch is up, and no route turns from down to up. Multicast
    /// keeps to the same rule, so the two cannot close a credit loop between them.
    std::vector<std::uint32_t> rank;

    PathSelection path_selection;

    /// By endpoint: the top switch to which its own packets climb, or no_index. Empty unless the
    /// engine ties paths to sources.
    std::vector<SwitchIndex> own_root;
};

}  // namespace ibweave
