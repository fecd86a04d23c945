#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

/// The computers of a fabric. A node's name is the first word of its adapters' descriptions.
class Nodes {
public:
    /// More ports of one name have a factory description.
    static constexpr std::size_t most_ports = 32;

    /// `fabric` must outlive it.
    explicit Nodes(const Fabric& fabric);

    /// In the order of their descriptions. Either name may lack the domain. Empty if it is unknown.
    std::span<const EndpointIndex> ports_of(std::string_view name) const;

    const std::map<std::string_view, std::vector<EndpointIndex>>& all() const { return ports_; }

private:
    std::map<std::string_view, std::vector<EndpointIndex>> ports_;
};

std::string_view node_name(const Endpoint& port);

/// What tells a port from its node's others: the rest of its description, and its number.
using AdapterLabel = std::pair<std::string_view, Port>;
AdapterLabel label_of(const Endpoint& port);

struct MisplacedAdapter {
    EndpointIndex port = no_index;
    std::string text;  ///< Safe to print.
};

/// Where each leaf serves one rail, the ports that are on another rail's leaf. Elsewhere none.
std::vector<MisplacedAdapter> find_adapters_on_wrong_rails(const Fabric& fabric,
                                                           const Nodes& nodes);

}  // namespace ibweave
