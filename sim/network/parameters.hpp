#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

/// In cycles. One cycle is the time that the fastest link takes for a flit.
using Time = std::uint64_t;
inline constexpr Time never = ~Time{0};

enum class Switching : std::uint8_t {
    CutThrough,       ///< A packet advances if the next buffer has room for all of it.
    Wormhole,         ///< Room for one flit will do.
    StoreAndForward,  ///< Like cut-through, but only once its last flit has arrived.
    Interleaved,      ///< An exit is granted for one flit, so the flits of packets mix in a buffer.
};

/// The defaults resemble current InfiniBand: 2 kB packets, and about 150 ns for a hop at 100 Gb/s.
struct Parameters {
    Switching switching = Switching::CutThrough;
    unsigned flit_bytes = 64;
    unsigned packet_flits = 32;
    unsigned buffer_flits = 256;  ///< For each VL of each switch port.

    unsigned link_delay = 4;     ///< For flits, and for the credits that come back.
    unsigned switch_delay = 24;  ///< Before a flit that has arrived can leave. Flits overlap in it.
    unsigned route_delay = 0;    ///< For each packet at the front of a buffer. Nothing overlaps it.
    unsigned host_delay = 0;     ///< From a message's creation to its first flit.
    unsigned start_up = 0;       ///< For which each send keeps its host busy before the first flit.
    /// How often a waiting unicast lets a multicast go first on its VL.
    std::uint8_t multicast_first = 0;

    /// Packets in a VL's turn, or flits in wormhole switching; 1 if not given.
    std::vector<unsigned> vl_weights;
    std::optional<Vl> priority_vl;  ///< Served whenever it has something to send.
    bool ignore_speeds = false;

    /// Throws InputError with the reason if no network could work like this.
    void validate() const;
};

/// In Gb/s of data. A fabric with no known rate is taken for 4xEDR.
double fastest_rate(const Fabric& fabric);

}  // namespace ibweave
