#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "fabric/inventory.hpp"

namespace ibweave {

/// The cabling of a direct network. The functions that make one throw InputError for sizes that
/// make none, or too large a one.
struct Graph {
    struct Node {
        std::string name;
        bool has_hosts = true;
    };

    std::vector<Node> nodes;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
};

/// Nodes are numbered with the first axis counting fastest. A ring of two has two cables.
Graph grid_graph(std::span<const unsigned> sides, bool wraps);
Graph hypercube_graph(unsigned dimensions);

/// A hypercube with so many parallel cables in each dimension.
Graph enhanced_hypercube(std::span<const unsigned> cables);

/// Each switch has a cable to all that differ from it in one coordinate.
Graph hyperx_graph(std::span<const unsigned> sides);

/// A hypercube, and for each node x in `twinned` a twin, labelled x plus the cube's size. A twin is
/// joined to x, and to the twin of each neighbour of x, or failing that to the neighbour itself.
Graph flexible_hypercube(unsigned dimensions, std::span<const unsigned> twinned);

/// The flexible hypercube of `size` nodes whose twins are the lowest labels, or seeded ones.
Graph supercube(unsigned size);
Graph random_flexible_hypercube(unsigned size, std::uint64_t seed);

/// The Incrementally Extensible Hypercube: a subcube for each set bit of `size`. Node n has the
/// n-th label, and the labels have gaps.
Graph extensible_hypercube(unsigned size);
std::vector<unsigned> extensible_hypercube_labels(unsigned size);

/// Complete groups, with one cable between each two.
Graph dragonfly_graph(unsigned group_size, unsigned global_ports);

/// The same with two-level trees as groups, whose spines have the global cables and no hosts.
Graph dragonfly_plus_graph(unsigned leaves, unsigned spines, unsigned global_ports);

/// Connected, with no parallel cables.
Graph random_regular_graph(unsigned size, unsigned degree, std::uint64_t seed);

/// Hosts take the first ports. Throws InputError if the result exceeds a switch or a subnet.
Inventory build_network(const Graph& graph, unsigned hosts_per_switch, Rate rate = {4, Speed::Edr});

}  // namespace ibweave
