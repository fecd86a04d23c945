#pragma once

#include <functional>

#include "formats/state/sm_record.hpp"
#include "topology/topology.hpp"

namespace ibweave {

/// The cables by which the hosts of a leaf, or of a subtree of several leaves, reach the others. In
/// a network without levels, all cables of a switch to others count.
struct UplinkCount {
    SwitchIndex leaf = no_index;  ///< Of a subtree, the first.
    bool is_subtree = false;
    unsigned usable = 0;
    unsigned usual = 0;  ///< With those that are out of service, and a leaf's that are gone.

    bool are_too_few() const { return 2 * usable < usual; }
};

/// For each switch with hosts, and then for each subtree. The order depends only on the topology.
std::vector<UplinkCount> count_uplinks(const Topology& topology, const Roster& roster,
                                       const std::function<bool(LinkIndex)>& is_usable);

/// Names the worst of `some`, which must not be empty: `"leaf" (0x1) with 1 of its 8 uplinks, ...`.
std::string describe_too_few(const Fabric& fabric, std::span<const UplinkCount> some);

}  // namespace ibweave
