#pragma once

#include <span>

#include "plugin/opensm.hpp"

namespace ibweave {

/// Queues a Get for a block of the switch's LFT or MFT, or with a `payload` a Set. The answer lands
/// in OpenSM's copy. One that cannot be sent counts as an error of the sweep, like one that is
/// lost.
void send_smp(osm_sm_t& sm, const osm_switch_t& live, ib_net16_t attribute, unsigned modifier,
              std::span<const std::byte> payload = {});

}  // namespace ibweave
