#pragma once

#include "formats/topology/node_records.hpp"

#include <unordered_map>

namespace ibweave {

/// A port, as a list of links describes it anew on each line.
struct LinkEnd {
    NodeName node;
    Guid guid{};  ///< The port's; on a switch, that of port 0.
    Port port{};
    Lid lid = no_lid;
    std::string description;
    unsigned port_count = 0;  ///< 0 if the list does not say.
    unsigned lmc = 0;
    bool enhanced_port_zero = false;
    std::uint64_t device_id = 0;
};

/// Gathers such lines into a record for each node.
class LinkList {
public:
    /// One direction of a cable. False if the node then has more of them than ports.
    bool add_link(std::size_t line, const LinkEnd& near, const LinkEnd& far, Rate rate);
    void add_idle_port(std::size_t line, const LinkEnd& port) { record_of(line, port); }
    void add_port_without_peer(std::size_t line, const LinkEnd& port) {
        record_of(line, port).ports_without_peer.push_back(port.port);
    }

    std::size_t node_count() const { return nodes_.size(); }

    /// For lists that name each cable once: if none is named from both ends, adds the other ends.
    void mirror_if_one_sided();

    /// Without the nodes of which only idle ports were seen.
    std::vector<NodeRecord> records() &&;

private:
    NodeRecord& record_of(std::size_t line, const LinkEnd& end);

    std::vector<NodeRecord> nodes_;
    std::unordered_map<Guid, std::size_t> index_;
    std::vector<std::pair<std::size_t, PortRecord>> far_ends_;  ///< With the index of their node.
};

}  // namespace ibweave
