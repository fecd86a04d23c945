#pragma once

#include "tables/mfts.hpp"
#include "theses/hypercube/labelling.hpp"

#include <array>
#include <string_view>
#include <utility>

namespace ibweave {

enum class CubeMethod : std::uint8_t {
    ClosestImage,  ///< The thesis's, as we read it.
    Lan,           ///< Lan, Esfahanian and Ni's greedy tree for hypercubes.
    SheuSu,        ///< A stand-in for Sheu and Su's.
};

inline constexpr std::array<std::pair<std::string_view, CubeMethod>, 3> cube_methods{
    {{"closest-image", CubeMethod::ClosestImage},
     {"lan", CubeMethod::Lan},
     {"sheu-su", CubeMethod::SheuSu}}};

/// How one message spreads. Two of its copies may pass the same node.
struct CubeTree {
    std::vector<std::pair<Node, Node>> hops;  ///< Each after the one that it continues.
    unsigned depth = 0;
};

/// `cube` is an Incrementally Extensible Hypercube.
CubeTree multicast_on_cube(const LabelledCube& cube, CubeMethod method, Node source,
                           std::vector<Node> destinations);

/// The same for the first sender of `group`, in the fabric that `cube` was recognised in.
CubeTree multicast_on_cube(const Fabric& fabric, const LabelledCube& cube, CubeMethod method,
                           const Group& group);

/// The masks that make switches copy along `tree`. Only the verifier can say whether they are
/// sound.
MulticastTree masks_of(const Fabric& fabric, const LabelledCube& cube, const CubeTree& tree,
                       const Group& group);

}  // namespace ibweave
