#pragma once

#include "network/tree_routing.hpp"
#include "theses/experiments/experiment.hpp"
#include "traffic/run.hpp"

namespace ibweave {

/// The fault-tolerant thesis's scheme, and both readings of each of its rivals.
enum class KaryScheme : std::uint8_t {
    Tolerant,
    RepeatedUnicast,  ///< A packet for each receiver, on routes that depend on the destination.
    SingleUnicast,    ///< One packet, for one receiver.
    MlidTrees,        ///< The scheme's own trees, without its scheduling.
    MlidUnicast,      ///< A packet for each receiver, on routes that depend on the source.
    Ranges,
    RangesThroughOneRoot,
};

/// A 4-ary 3-tree, with one cycle for a link and one for a switch. Packets have 16 flits.
struct KaryCase {
    explicit KaryCase(Size size);

    unsigned arity() const { return tree->arity; }

    /// The tree's switches and links have the same indices in the fabric with spares.
    std::shared_ptr<const Fabric> fabric;
    std::shared_ptr<const Fabric> fabric_with_spares;
    std::shared_ptr<const MportTree> tree;

    KaryScheme scheme = KaryScheme::Tolerant;
    std::string pattern = "multicast";
    unsigned receivers = 8;
    double received = 1.2;       ///< Flits that are offered to each host in a cycle.
    double unicast_load = 0;     ///< Uniform traffic beside the multicasts.
    unsigned buffer_flits = 16;  ///< With fewer, the rivals use wormhole switching.
    std::uint8_t multicast_first = 8;
    std::vector<Failure> failures;
    bool has_spares = false;
    Time window;
    bool drains = true;
};

RunResult run_on_kary_tree(const KaryCase& which, std::uint64_t seed);

}  // namespace ibweave
