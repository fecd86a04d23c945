#pragma once

#include "opensm/wire.hpp"

namespace ibweave::testing {

/// From a link trap to the answer after which every host reaches every other.
struct Outage {
    std::size_t broken_lids = 0;
    std::size_t mads = 0;  ///< All that the SM has sent meanwhile.
    double seconds = 0;
    bool is_over = false;
    bool has_seen_a_discovery = false;  ///< Meanwhile, of more than the SM's own node.
    std::size_t relapses = 0;           ///< Of routes between hosts that arrived, then or later.
};

/// Plays a recording of all packets over the LFTs `start`, from its first link trap on. `rest` is
/// the fabric without the dead cables.
Outage outage_in(std::span<const WireRecord> packets, const Fabric& rest, const LidMap& lids,
                 Lfts start);

bool is_a_link_trap(const WireRecord& packet);

/// The cables of that switch, by their ends there.
std::vector<LinkIndex> cables_of_switch(const Fabric& fabric, SwitchIndex at);

}  // namespace ibweave::testing
