#pragma once

#include <cstdint>

namespace ibweave {

/// An LFT cannot see where a packet came from. So a switch that is entered downwards on the way to
/// some LID must send all packets for that LID downwards, its own hosts' too. This says which
/// shortest steps down are allowed, if they cost the lower switch a way up that is as short.
enum class Descents : std::uint8_t {
    All,
    Needed,  ///< Only those of a switch that has no other shortest step.

    /// None into a switch with hosts, unless the first switch has no other way down. The switches
    /// above it take longer ways instead.
    SparingHosts,
};

}  // namespace ibweave
