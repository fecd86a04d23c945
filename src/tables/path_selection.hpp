#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "fabric/fabric.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

/// The switch port that a host hangs on, in terms that hold in a later fabric too.
using HostPlace = std::pair<Guid, Port>;
inline constexpr HostPlace unknown_place{};

HostPlace place_of(const Fabric& fabric, EndpointIndex host);

/// Which of a destination's LIDs each source should use, when a port has more than one.
struct PathSelection {
    enum class Rule : std::uint8_t {
        /// How far the source lies past the destination in host order. All pairs of a shift pattern
        /// then use one offset, and neighbours that send to one host use different ones.
        Separation,
        /// The published rule for m-port n-trees: the source's rank in the largest subtree that
        /// holds it but not the destination.
        SubtreeRank,
    };

    Rule rule = Rule::Separation;
    std::vector<std::uint32_t> position;  ///< By endpoint: its place in host order, or no_index.
    unsigned host_count = 0;              ///< Of positions, with or without a host.
    unsigned arity = 0;                   ///< For SubtreeRank: half of m.
    std::vector<HostPlace> places;        ///< By position. Empty if there is nothing to remember.

    /// Whether they choose alike.
    bool operator==(const PathSelection& other) const {
        return rule == other.rule && position == other.position && host_count == other.host_count &&
               arity == other.arity;
    }
};

/// What later sweeps keep of a path selection. Like routes, positions belong to switch ports, so a
/// replaced adapter inherits its predecessor's.
struct HostOrder {
    PathSelection::Rule rule = PathSelection::Rule::Separation;
    unsigned arity = 0;
    std::vector<HostPlace> places;  ///< By position.

    bool operator==(const HostOrder&) const = default;
};

/// Nothing if the selection has no places.
std::optional<HostOrder> order_of(const PathSelection& selection);

/// A host whose place is not in the order gets no position.
PathSelection select_in_order(const Fabric& fabric, HostOrder order);

/// Whether some m-port n-tree with m = 2 * `arity` has that many hosts, as SubtreeRank requires.
bool is_a_tree_size(unsigned arity, std::size_t hosts);

/// The LID by which `source` should address `destination`; the base LID unless both are hosts.
Lid select_lid(const PathSelection& selection, const LidMap& lids, EndpointIndex source,
               EndpointIndex destination);

/// Path selection by separation, with the hosts taken switch by switch in the order given.
PathSelection select_by_separation(const Fabric& fabric, std::span<const SwitchIndex> switches);

}  // namespace ibweave
