#pragma once

#include <optional>
#include <vector>

#include "fabric/inventory.hpp"
#include "formats/line_reader.hpp"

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
};

/// The records of ibnetdiscover's output as they stand, not yet checked against each other.
std::vector<NodeRecord> read_node_records(LineReader& lines);

}  // namespace ibweave
