#pragma once

#include <cstdint>
#include <string>

#include "fabric/fabric.hpp"
#include "tables/lfts.hpp"
#include "tables/mfts.hpp"
#include "verify/revision.hpp"
#include "verify/transition_graph.hpp"

namespace ibweave {

/// What has to be sent to the switches to replace one set of LFTs by another.
struct Rewrites {
    std::uint64_t entries = 0;
    std::uint64_t blocks = 0;  ///< Of 64 entries, each of which is one management packet.

    std::uint64_t rerouted = 0;  ///< Entries that had a port and get another.
    std::uint64_t forced = 0;    ///< Those of them whose port has lost its cable.

    bool operator==(const Rewrites&) const = default;
};

/// What it takes to go from the tables before a sweep to those after it.
struct Transition {
    bool repaired = false;  ///< Or else routed afresh.
    Rewrites rewrites;
    std::uint64_t masks = 0;  ///< Multicast port masks that change.
    TransitionSafety safety = TransitionSafety::Safe;
    std::uint64_t sls = 0;  ///< Pairs of switches whose paths get another SL.
    std::string loop;       ///< If it is unsafe: the links that could wait for each other.
};

/// One line each, for a report or a log.
std::string describe_rewrites(const Transition& transition);
std::string describe_safety(const Transition& transition);

/// Both tables are for the switches of `fabric`.
Rewrites count_rewrites(const Fabric& fabric, const Lfts& before, const Lfts& after);

Rewrites count_rewrites(const Fabric& fabric, const Revision& revision, const Lfts& after);

/// The switches whose port mask for one LID differs.
std::uint64_t count_changed_masks(const MulticastTree& before, const MulticastTree& after);

}  // namespace ibweave
