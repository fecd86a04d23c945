#pragma once

#include "fabric/fabric.hpp"
#include "tables/lfts.hpp"
#include "tables/mfts.hpp"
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

/// Both tables are for the switches of `fabric`.
Rewrites count_rewrites(const Fabric& fabric, const Lfts& before, const Lfts& after);

Rewrites count_rewrites(const Fabric& fabric, const Revision& revision, const Lfts& after);

/// The switches whose port mask for one LID differs.
std::uint64_t count_changed_masks(const MulticastTree& before, const MulticastTree& after);

}  // namespace ibweave
