#pragma once

#include "network/parameters.hpp"
#include "network/send_schedule.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace ibweave {

/// One bit for each VL.
using VlMask = std::uint8_t;

constexpr VlMask mask_of(Vl vl) {
    return static_cast<VlMask>(1U << number(vl));
}

/// How far a packet has got in going round a fault in a tree.
struct Detour {
    /// Named for where it is bound, as seen from the child that it could not reach.
    enum class Stage : std::uint8_t {
        None,
        Sibling,
        Parent,
        Nephew,
        Cousin,
        Top,
        Retreat,
        SpareTree
    };

    std::uint64_t tried = 0;  ///< The end-routing vector: one bit for each parent.
    Stage stage = Stage::None;
    std::uint8_t child = 0;
    std::uint8_t first_parent = 0;
    std::uint8_t nephew = 0;
};

/// What a packet carries. Apart from the first two, the fields are the routing's to use.
struct Header {
    std::uint32_t message = 0;
    bool is_multicast = false;
    Direction direction = Direction::Shortest;
    bool climbs_to_first_root = false;
    std::uint8_t sl = 0;
    Lid lid = no_lid;
    EndpointIndex source = no_index;
    EndpointIndex destination = no_index;
    std::shared_ptr<const std::vector<EndpointIndex>> destinations;
    Detour detour;
};

inline auto share(std::vector<EndpointIndex> destinations) {
    return std::make_shared<const std::vector<EndpointIndex>>(std::move(destinations));
}

/// One copy of a packet that leaves a switch, on any of `vls`.
struct Exit {
    LinkIndex link = no_index;
    VlMask vls = 1;
    Header header;
};

/// Where a packet is, and what a switch can see of its surroundings.
struct Position {
    SwitchIndex at;
    LinkIndex entrance;  ///< The port that it came in by.
    Vl vl;
    /// Free flits in the next buffer, by link and then VL.
    std::span<const std::int32_t> credits;
    Time now = 0;
};

/// How packets find their way. An object may serve several simulations at once.
class Routing {
public:
    virtual ~Routing() = default;

    virtual unsigned vls() const = 0;

    /// The VLs that a host may send on.
    virtual VlMask first_vls() const { return 1; }

    virtual Header address(EndpointIndex source, EndpointIndex destination) const = 0;

    /// For one of the groups that the routing was given. Throws InputError if it has no multicast.
    virtual Header address_group(EndpointIndex source, std::size_t group) const = 0;

    /// Appends the packet's copies.
    virtual void route(const Header& header, const Position& position,
                       std::vector<Exit>& exits) const = 0;

    /// Whether several exits are not copies but choices, each of one VL, and the last an escape.
    /// The packet waits until one is free, and takes the escape only if no other is.
    virtual bool offers_choices() const { return false; }

    /// Appends what `holder` sends once it has the whole of a message from `source` to `group`.
    virtual void pass_on(EndpointIndex holder, EndpointIndex source, std::size_t group,
                         std::vector<Header>& sends) const {
        if (holder == source) sends.push_back(address_group(source, group));
    }

    /// By link: from when it spoils what it carries. Empty if none ever fails.
    virtual std::span<const Time> failure_times() const { return {}; }
    /// These two matter where a host has a second port.
    virtual EndpointIndex sending_port(EndpointIndex host, Time /*now*/) const { return host; }
    virtual EndpointIndex host_behind(EndpointIndex port) const { return port; }

    /// Notice that `address` or `route` will soon be called, so that its tables can be prefetched.
    virtual void expect_message(EndpointIndex /*source*/, EndpointIndex /*destination*/) const {}
    virtual void expect_packet(const Header& /*header*/, SwitchIndex /*at*/) const {}
};

}  // namespace ibweave
