#pragma once

#include <span>
#include <vector>

#include "fabric/fabric.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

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
    unsigned host_count = 0;
    unsigned arity = 0;  ///< For SubtreeRank: half of m.

    bool operator==(const PathSelection&) const = default;
};

/// The LID by which `source` should address `destination`; the base LID unless both are hosts.
Lid select_lid(const PathSelection& selection, const LidMap& lids, EndpointIndex source,
               EndpointIndex destination);

/// Path selection by separation, with the hosts taken switch by switch in the order given.
PathSelection select_by_separation(const Fabric& fabric, std::span<const SwitchIndex> switches);

}  // namespace ibweave
