#include "demand/nodes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace ibweave {

namespace {

/// With fewer ports that agree with their leaf, the cabling does not go by rails.
constexpr double share_on_their_rails = 0.8;

}  // namespace

std::string_view node_name(const Endpoint& port) {
    std::string_view text = port.description;
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find(' '));
}

AdapterLabel label_of(const Endpoint& port) {
    const std::string_view name = node_name(port);
    std::string_view rest(name.end(), std::string_view(port.description).end());
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    return {rest, port.node_port};
}

Nodes::Nodes(const Fabric& fabric) {
    const auto endpoints = fabric.endpoints();
    for (EndpointIndex port = 0; port < endpoints.size(); ++port) {
        if (endpoints[port].carries_traffic()) ports_[node_name(endpoints[port])].push_back(port);
    }
    std::erase_if(ports_, [](const auto& node) {
        return node.first.empty() || node.second.size() > most_ports;
    });
    for (auto& [name, ports] : ports_) {
        std::ranges::sort(ports, [&](EndpointIndex one, EndpointIndex other) {
            const int order = strverscmp(endpoints[one].description.c_str(),
                                         endpoints[other].description.c_str());
            return order != 0 ? order < 0 : endpoints[one].guid < endpoints[other].guid;
        });
    }
}

std::span<const EndpointIndex> Nodes::ports_of(std::string_view name) const {
    if (const auto found = ports_.find(name); found != ports_.end()) return found->second;
    if (const auto found = ports_.find(name.substr(0, name.find('.'))); found != ports_.end())
        return found->second;
    const std::string with_dot = std::string(name) + '.';
    const auto found = ports_.lower_bound(with_dot);
    if (found == ports_.end() || !found->first.starts_with(with_dot)) return {};
    return found->second;
}

std::vector<MisplacedAdapter> find_adapters_on_wrong_rails(const Fabric& fabric,
                                                           const Nodes& nodes) {
    std::map<SwitchIndex, std::map<AdapterLabel, std::vector<EndpointIndex>>> leaves;
    std::size_t port_count = 0;
    for (const auto& [name, ports] : nodes.all()) {
        if (ports.size() < 2) continue;
        port_count += ports.size();
        for (const EndpointIndex port : ports)
            leaves[fabric.endpoints()[port].attached_switch][label_of(fabric.endpoints()[port])]
                .push_back(port);
    }
    std::vector<MisplacedAdapter> misplaced;
    std::size_t agreeing = 0;
    for (const auto& [at, rails] : leaves) {
        const auto& [rail, usual] = *std::ranges::max_element(
            rails, {}, [](const auto& some) { return some.second.size(); });
        agreeing += usual.size();
        for (const auto& [label, ports] : rails) {
            if (2 * ports.size() >= usual.size()) continue;
            for (const EndpointIndex port : ports)
                misplaced.push_back({port, fmt::format("{} is among adapters {}",
                                                       cable_name(fabric, fabric.link_to(port)),
                                                       quote(rail.first))});
        }
    }
    if (static_cast<double>(agreeing) < share_on_their_rails * static_cast<double>(port_count))
        return {};
    return misplaced;
}

}  // namespace ibweave
