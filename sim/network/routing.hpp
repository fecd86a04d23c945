#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

/// One bit for each lane.
using LaneMask = std::uint8_t;

constexpr LaneMask mask_of(Lane lane) {
    return static_cast<LaneMask>(1U << number(lane));
}

/// What a packet carries. Apart from `message`, the fields are the routing's to use.
struct Header {
    std::uint32_t message = 0;
    EndpointIndex destination = no_index;
    Lid lid = no_lid;
    std::uint8_t level = 0;
    std::shared_ptr<const std::vector<EndpointIndex>> destinations;
};

/// One copy of a packet that leaves a switch, on any of `lanes`.
struct Exit {
    LinkIndex link = no_index;
    LaneMask lanes = 1;
    Header header;
};

/// Where a packet is, and what a switch can see of its surroundings.
struct Position {
    SwitchIndex at;
    LinkIndex entrance;  ///< The port that it came in by.
    Lane lane;
    std::span<const std::int32_t>
        credits;  ///< Free flits in the next buffer, by link and then lane.
};

/// How packets find their way. An object may serve several simulations at once.
class Routing {
public:
    virtual ~Routing() = default;

    virtual unsigned lanes() const = 0;

    /// The lanes that a host may send on.
    virtual LaneMask first_lanes() const { return 1; }

    virtual Header address(EndpointIndex source, EndpointIndex destination) const = 0;

    /// For one of the groups that the routing was given. Throws InputError if it has no multicast.
    virtual Header address_group(EndpointIndex source, std::size_t group) const = 0;

    /// Appends the packet's copies.
    virtual void route(const Header& header, const Position& position,
                       std::vector<Exit>& exits) const = 0;
};

}  // namespace ibweave
