#pragma once

#include <vector>

#include "support/parallel.hpp"
#include "topology/switch_graph.hpp"

namespace ibweave {

/// A fabric read as a tree, from its cabling and the places of its hosts alone.
struct Hierarchy {
    /// By switch: its place when all are sorted from the top of the tree down. Of two neighbours,
    /// the one with the lower depth is the parent.
    Ranks depth;

    /// By switch: its place in the order that keeps routes free of credit loops. See rank_switches.
    Ranks rank;

    /// The switches that have hosts, in position order: leaves, with those of each subtree together
    /// and otherwise by name, and then the switches above them.
    std::vector<SwitchIndex> host_switches;
};

/// The switches that are leaves beyond doubt: they have over a quarter of the usual number of
/// hosts, and their side of the graph has over a quarter of all hosts.
std::vector<SwitchIndex> filled_leaves(const Fabric& fabric, const SwitchGraph& graph);

/// By switch: whether some switch below it has hosts. Of two neighbours, the deeper one is below.
std::vector<bool> above_hosts(const Fabric& fabric, const SwitchGraph& graph,
                              std::span<const std::uint32_t> depth);

Hierarchy find_hierarchy(const Fabric& fabric, const SwitchGraph& graph, const Workers& workers);

/// By switch: the fewest cables between it and a top switch, which is one without a parent.
std::vector<unsigned> find_levels(const SwitchGraph& graph, const Hierarchy& hierarchy);

}  // namespace ibweave
