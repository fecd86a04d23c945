#pragma once

#include "theses/hypercube/adjacency.hpp"

#include <bit>
#include <optional>

namespace ibweave {

/// A variant of the hypercube. Its nodes are numbered in the order of their labels.
struct LabelledCube {
    Adjacency graph;
    std::vector<unsigned> labels;
    std::vector<SwitchIndex> switches;  ///< By node: what it was called before.

    /// The size of the largest whole hypercube in it.
    unsigned base() const { return std::bit_floor(static_cast<unsigned>(graph.size())); }
    /// no_index if there is none.
    Node node_labelled(unsigned label) const;
    unsigned bits_between(Node one, Node other) const {
        return std::popcount(labels[one] ^ labels[other]);
    }
};

// These go by the cabling alone, which must be whole.
std::optional<LabelledCube> recognise_extensible_hypercube(const Adjacency& graph);
/// A supercube is one too.
std::optional<LabelledCube> recognise_flexible_hypercube(const Adjacency& graph);

}  // namespace ibweave
