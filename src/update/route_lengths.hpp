#pragma once

#include <span>
#include <vector>

#include "tables/lid_map.hpp"

namespace ibweave {

/// Follows the routes to one LID at a time, and only from the switches that it is asked about.
class RouteLengths {
public:
    /// The arguments must outlive it.
    RouteLengths(const Fabric& fabric, const LidMap& lids)
        : fabric_(fabric), lids_(lids), known_(fabric.switch_count()) {}

    /// `column` has each switch's port for `lid`, and must stay as it is until the next start.
    void start(Lid lid, std::span<const Port> column);

    /// The switches that a packet passes, the first included, or 0 if it does not arrive.
    unsigned from(SwitchIndex at);

    /// The most over all switches where data enters.
    unsigned longest_from_hosts();

private:
    struct Known {
        std::uint32_t start = 0;
        unsigned length = 0;
    };

    const Fabric& fabric_;
    const LidMap& lids_;
    EndpointIndex owner_ = no_index;
    std::span<const Port> column_;
    std::uint32_t starts_ = 0;
    std::vector<Known> known_;
};

}  // namespace ibweave
