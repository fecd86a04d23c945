#pragma once

#include <optional>
#include <vector>

#include "fabric/inventory.hpp"

namespace ibweave {

/// The letter before the GUID in a node's name.
enum class NodeType : char { Switch = 'S', Adapter = 'H', Router = 'R' };

struct NodeName {
    NodeType type{};
    Guid guid{};

    bool operator==(const NodeName&) const = default;
};

struct PortRecord {
    std::size_t line = 0;
    Port port{};
    std::optional<Guid> guid;  ///< Adapters and routers only, like the LID and LMC.
    Lid lid = no_lid;
    unsigned lmc = 0;
    NodeName peer;
    Port peer_port{};
    std::optional<Guid> peer_guid;
    Rate rate;
};

struct NodeRecord {
    std::size_t line = 0;
    NodeName name;
    std::string description;
    unsigned port_count = 0;
    Guid port_zero_guid{};  ///< Switches only, like the next three.
    Lid lid = no_lid;
    unsigned lmc = 0;
    bool enhanced_port_zero = false;
    std::vector<PortRecord> ports;
    std::uint64_t device_id = 0;  ///< 0 if the file does not say.
    std::vector<Port> ports_without_peer;
};

/// Room for a few subnets of the largest size.
inline constexpr std::size_t most_nodes = 200'000;

/// Checks the records against each other and joins them. Cables between two adapters belong to no
/// switch's subnet and are left out. Throws InputError with the line and the cause.
Inventory assemble(std::vector<NodeRecord> nodes, const std::string& file_name);

}  // namespace ibweave
