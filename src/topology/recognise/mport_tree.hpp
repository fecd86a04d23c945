#pragma once

#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

/// A fabric labelled as an m-port n-tree. With k = m / 2, the published label of a switch is the
/// digits of its subtree followed by those of its plane, in base k.
struct MportTree {
    struct Place {
        unsigned height = 0;     ///< 0 for a leaf.
        unsigned subtree = 0;    ///< Which of the subtrees of this height it tops.
        unsigned plane = 0;      ///< Its number among the tops of that subtree.
        std::vector<Port> down;  ///< By the child's digit; no_port if the cable is missing.
        std::vector<Port> up;    ///< By the parent's last digit; likewise.
    };

    unsigned arity = 0;  ///< k.
    unsigned levels = 0;
    std::vector<Place> places;         ///< By switch.
    std::vector<SwitchIndex> roots;    ///< By plane; no_index if it is missing.
    std::vector<EndpointIndex> hosts;  ///< By PID; likewise.
};

/// Sets them from the places, and keeps their numbers.
void find_roots_and_hosts(const Fabric& fabric, MportTree& tree);

/// Labels from the cabling alone; where that leaves a choice, switches go in name order and hosts
/// in port order. Hosts, cables and up to half of the switches may be missing. A leaf's `down` then
/// has the empty ports on which hosts are most likely. Throws RoutingError, saying what does not
/// match, on any other fabric.
///
/// Of several arities that fit, it takes the known one, or else one whose tree has all its
/// switches, or else the one that fills the switches' ports, or else the least.
MportTree recognise_mport_tree(const Fabric& fabric, unsigned known_arity = 0);
/// The same with the least arity that fits.
MportTree narrowest_mport_tree(const Fabric& fabric);
/// The same for a whole k-ary n-tree, whose roots have k children rather than 2k.
MportTree recognise_kary_tree(const Fabric& fabric);

}  // namespace ibweave
