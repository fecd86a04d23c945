#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fabric/identifiers.hpp"
#include "fabric/rate.hpp"

namespace ibweave {

struct Switch {
    Guid guid{};
    Guid port_guid{};  ///< Of port 0. Most switches repeat the node's GUID.
    std::string description;
    unsigned port_count = 0;  ///< Port 0 not counted.
    Lid lid = no_lid;         ///< As found, valid or not.
    unsigned lmc = 0;
    bool enhanced_port_zero = false;
    Lid last_routable_lid = last_unicast_lid;  ///< Where its unicast table ends.
    bool is_named_root = false;                ///< By the operator.
    std::vector<Port> ports_without_peer;      ///< They are up, but discovery found nothing there.
};

enum class EndpointKind : std::uint8_t {
    Host,
    Router,
    Aggregator,  ///< A SHARP aggregation node, which is part of its switch.
    Management,  ///< A switch's port 0.
};

/// A port that owns LIDs.
struct Endpoint {
    EndpointKind kind = EndpointKind::Host;
    Guid guid{};  ///< The port's GUID.
    Guid node_guid{};
    Port node_port{1};
    std::string description;
    SwitchIndex attached_switch = no_index;
    Port attached_port{};
    Rate rate;
    Lid lid = no_lid;  ///< As found, valid or not.
    unsigned lmc = 0;
    bool computes = true;  ///< Unless the operator says that it serves storage or the like.
    bool stores = false;   ///< The operator says that it does serve storage.

    /// Whether jobs send from and to it, so that its routes count towards balance.
    bool carries_traffic() const {
        return kind == EndpointKind::Host || kind == EndpointKind::Router;
    }
};

inline constexpr std::uint64_t aggregator_device_id = 0xcf09;

/// Tells a channel adapter that is a SHARP aggregation node from one that is a host.
inline EndpointKind adapter_kind(std::string_view description, std::uint64_t device_id) {
    return device_id == aggregator_device_id || description.ends_with("Aggregation Node")
               ? EndpointKind::Aggregator
               : EndpointKind::Host;
}

struct SwitchPort {
    SwitchIndex owner = no_index;
    Port port{};

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparison.
    auto operator<=>(const SwitchPort&) const = default;
};

inline SwitchPort attachment_of(const Endpoint& endpoint) {
    return {endpoint.attached_switch, endpoint.attached_port};
}

/// A cable between switches, listed once. Both ends may be on one switch.
struct Cable {
    SwitchPort one_end;
    SwitchPort other_end;
    Rate rate;
};

/// What a reader, a generator or the plugin has found, in any order and possibly in several pieces.
/// Switch indices are positions in `switches`.
struct Inventory {
    std::vector<Switch> switches;
    std::vector<Endpoint> endpoints;  ///< Without the switches' own ports.
    std::vector<Cable> cables;

    /// Whether any node or port has it.
    bool has_guid(Guid guid) const;
};

/// The connected pieces, most endpoints first. Adapters and routers do not forward, so they join no
/// pieces.
std::vector<Inventory> split_into_subnets(Inventory inventory);

}  // namespace ibweave
