#pragma once

#include <array>

#include "fabric/rate.hpp"

namespace ibweave {

/// The PortInfo attribute as it is on the wire.
using PortInfo = std::array<std::uint8_t, 64>;

/// The active rate of `port`. A switch states its capabilities in the PortInfo of its port 0, and
/// any other node in the port's own. FDR10 shows only in a vendor attribute, and here as QDR.
Rate decode_rate(const PortInfo& port, const PortInfo& capabilities, bool vendor_says_fdr10);

}  // namespace ibweave
