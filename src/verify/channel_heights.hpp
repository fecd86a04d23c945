#pragma once

#include <span>

#include "verify/turn_set.hpp"

namespace ibweave {

/// For turns on one VL that close no cycle: how many can follow each link in a row. Each of them
/// leads down, so only further turns that do not can close one.
class ChannelHeights {
public:
    /// Throws std::invalid_argument if they close a cycle.
    ChannelHeights(const Fabric& fabric, const TurnSet& turns);

    // `fabric` may since have lost cables.
    bool leads_down(const Fabric& fabric, Turn turn) const;

    /// Whether the `sets` close a cycle together. All their turns but the `climbers` lead down.
    bool have_a_cycle(const Fabric& fabric, std::span<const TurnSet* const> sets,
                      std::span<const Turn> climbers) const;

private:
    std::vector<std::uint32_t> height_;  ///< By link.
};

}  // namespace ibweave
