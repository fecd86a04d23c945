#pragma once

#include <cstdint>
#include <string>

#include "fabric/fabric.hpp"
#include "update/stage.hpp"
#include "verify/revision.hpp"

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
    std::uint64_t sls = 0;    ///< Pairs of switches whose paths get another SL.
    std::vector<StageFigures> stages;

    /// If the new tables were written with no stages.
    TransitionSafety at_once = TransitionSafety::Safe;
    std::string loop;  ///< If that is unsafe: the links that could wait for each other.
};

std::vector<StageFigures> figures_of(std::span<const Stage> stages);

/// The sums over the stages, and the worst of their verdicts.
StageFigures total_of(std::span<const StageFigures> stages);

/// One line each, for a report or a log.
std::string describe_rewrites(const Transition& transition);
std::string describe_stages(std::span<const StageFigures> stages);

/// Both tables are for the switches of `fabric`.
Rewrites count_rewrites(const Fabric& fabric, const Lfts& before, const Lfts& after);

Rewrites count_rewrites(const Fabric& fabric, const Revision& revision, const Lfts& after);

/// The entries must be in the order of their LIDs.
Rewrites count_rewrites(const Fabric& fabric, std::span<const EntryChange> entries);

/// The switches whose port mask for one LID differs.
std::uint64_t count_changed_masks(const MulticastTree& before, const MulticastTree& after);

}  // namespace ibweave
