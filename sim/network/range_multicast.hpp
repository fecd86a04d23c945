#pragma once

#include "network/relay_routing.hpp"
#include "tables/mfts.hpp"
#include "topology/recognise/mport_tree.hpp"

namespace ibweave {

/// One send of HWm, whose hardware reaches only hosts with consecutive labels.
struct RangeSend {
    unsigned from;
    unsigned first;
    unsigned count;
};

/// The runs of `destinations`, longest first. In each step, every host that has the message sends
/// to one.
std::vector<RangeSend> split_into_ranges(unsigned source, std::vector<unsigned> destinations);

/// With `through_one_root`, every send to several hosts passes the first root, as in QsNet.
std::unique_ptr<RelayRouting> range_routing(const Fabric& fabric, const MportTree& tree,
                                            const std::vector<Group>& groups,
                                            bool through_one_root);

}  // namespace ibweave
