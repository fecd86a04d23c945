#pragma once

#include "fabric/fabric.hpp"
#include "tables/routed_groups.hpp"

namespace ibweave {

/// The trees on the links between switches, each direction apart. A bound is what the trees that
/// must enter or leave one switch would put on each of its cables, if spread evenly.
struct MulticastLoad {
    unsigned most_trees = 0;
    unsigned trees_bound = 0;

    /// The same in weight, times the link's slowness.
    double highest_load = 0;
    double load_bound = 0;
};

/// `served_groups` are those of groups_by_tree. Masks that belong to none count with a weight of 1.
MulticastLoad measure_multicast(const Fabric& fabric, const Mfts& tables,
                                const std::map<std::uint32_t, Group>& served_groups,
                                bool ignore_speeds);

}  // namespace ibweave
