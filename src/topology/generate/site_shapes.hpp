// The fabrics that sites build when they do not build one regular fat-tree. Sizes are at least 1
// unless a comment says otherwise. Each generator throws InputError for sizes that make no
// connected fabric, or too large a one.

#pragma once

#include <cstdint>
#include <vector>

#include "fabric/inventory.hpp"
#include "topology/generate/fat_tree.hpp"

namespace ibweave {

/// How the uplinks of one row of switches are spread over the row above.
struct UplinkPattern {
    enum class Kind : std::uint8_t {
        Shifted,  ///< Uplink j of switch i leads to switch i + j above.
        Blocks,   ///< Of all uplinks in order, each `block` lead to the next switch above.
        Random,
    };

    Kind kind = Kind::Blocks;
    unsigned block = 1;
    std::uint64_t seed = 1;

    /// For a pattern that is not random: which of `above` switches an uplink leads to.
    std::size_t parent(std::size_t child, std::size_t uplink, std::size_t uplinks,
                       std::size_t above) const {
        return (kind == Kind::Shifted ? child + uplink : (child * uplinks + uplink) / block) %
               above;
    }
};

/// A director is a two-level tree in one box. A line board has as many ports outwards as inwards.
struct Chassis {
    unsigned line_boards = 18;
    unsigned spine_boards = 9;
    unsigned parallel = 2;  ///< Links between a line board and a spine board.

    unsigned ports_per_board() const { return spine_boards * parallel; }
    unsigned ports() const { return line_boards * ports_per_board(); }
};

struct DirectorShape {
    unsigned edges = 0;
    unsigned uplinks = 0;  ///< From each edge switch to each chassis.
    unsigned chassis_count = 0;
    UplinkPattern pattern;  ///< If random, each cable takes any free port of its chassis.
    unsigned hosts = 18;    ///< On each edge switch.
    Chassis chassis;
};
Inventory generate_directors(const DirectorShape& shape, Rate rate);

/// Two levels, in which a leaf has too few uplinks to reach every spine.
struct SparseShape {
    unsigned leaves = 0;
    unsigned spines = 0;
    unsigned uplinks = 0;
    unsigned hosts = 0;
    UplinkPattern pattern;  ///< If random, each leaf picks different spines.
};
Inventory generate_sparse_spines(const SparseShape& shape, Rate rate);

/// Equal fat-trees, whose cores or leaves take the cables to the other trees in turn.
struct IslandsShape {
    unsigned count = 0;
    unsigned cables = 0;  ///< Between each two islands.
    bool joined_at_leaves = false;
    FatTreeShape tree;
};
Inventory generate_islands(const IslandsShape& shape, Rate rate);

/// Each node has an adapter on each rail, and each pod a leaf for each rail. Without cores, all
/// leaves share the spines. With cores, each rail has spines of its own, and the n-th spines of all
/// rails share `cores` cores.
struct RailsShape {
    unsigned pods = 0;
    unsigned nodes = 0;  ///< In each pod.
    unsigned rails = 0;
    unsigned spines = 0;
    unsigned cores = 0;     ///< May be 0.
    unsigned parallel = 1;  ///< Cables between a leaf and one spine.
};
Inventory generate_rail_pods(const RailsShape& shape, Rate rate);

struct StorageLeaf {
    unsigned hosts = 0;
    unsigned uplinks = 0;  ///< If 0 there is no leaf, and the hosts' own cables go up instead.
    unsigned level = 2;    ///< Whose switches take those cables in turn. The leaves' level is 1.
};
Inventory generate_storage_tree(const FatTreeShape& tree, const std::vector<StorageLeaf>& storage,
                                Rate rate);

/// `hosts` has a number for each switch, which may be 0. `cables` has one for each hop, or one for
/// all. A ring of two has a single hop.
Inventory generate_switch_ring(const std::vector<unsigned>& hosts,
                               const std::vector<unsigned>& cables, Rate rate);

}  // namespace ibweave
