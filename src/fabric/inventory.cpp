#include "fabric/inventory.hpp"

#include <algorithm>
#include <utility>

#include "support/disjoint_sets.hpp"

namespace ibweave {

namespace {

/// For each switch, one switch that stands for its connected piece.
std::vector<SwitchIndex> piece_leaders(const Inventory& inventory) {
    DisjointSets pieces(inventory.switches.size());
    for (const Cable& cable : inventory.cables)
        pieces.join(cable.one_end.owner, cable.other_end.owner);
    std::vector<SwitchIndex> leader(inventory.switches.size());
    for (SwitchIndex at = 0; at < leader.size(); ++at) leader[at] = pieces.leader(at);
    return leader;
}

Guid lowest_guid(const Inventory& piece) {
    return std::ranges::min_element(piece.switches, {}, &Switch::guid)->guid;
}

}  // namespace

bool Inventory::has_guid(Guid guid) const {
    const auto on_switch = [&](const Switch& node) {
        return node.guid == guid || node.port_guid == guid;
    };
    const auto on_endpoint = [&](const Endpoint& port) {
        return port.node_guid == guid || port.guid == guid;
    };
    return std::ranges::any_of(switches, on_switch) || std::ranges::any_of(endpoints, on_endpoint);
}

std::vector<Inventory> split_into_subnets(Inventory inventory) {
    const std::vector<SwitchIndex> leader = piece_leaders(inventory);
    const bool is_whole =
        !leader.empty() && std::ranges::count(leader, leader[0]) == std::ssize(leader);
    std::vector<Inventory> pieces(is_whole ? 1 : leader.size());
    if (is_whole) {
        pieces.front() = std::move(inventory);
        return pieces;
    }
    std::vector<SwitchIndex> new_index(leader.size());
    for (SwitchIndex at = 0; at < leader.size(); ++at) {
        std::vector<Switch>& switches = pieces[leader[at]].switches;
        new_index[at] = static_cast<SwitchIndex>(switches.size());
        switches.push_back(std::move(inventory.switches[at]));
    }
    for (Endpoint& endpoint : inventory.endpoints) {
        Inventory& piece = pieces[leader[endpoint.attached_switch]];
        endpoint.attached_switch = new_index[endpoint.attached_switch];
        piece.endpoints.push_back(std::move(endpoint));
    }
    for (Cable cable : inventory.cables) {
        Inventory& piece = pieces[leader[cable.one_end.owner]];
        cable.one_end.owner = new_index[cable.one_end.owner];
        cable.other_end.owner = new_index[cable.other_end.owner];
        piece.cables.push_back(cable);
    }
    std::erase_if(pieces, [](const Inventory& piece) { return piece.switches.empty(); });
    std::ranges::sort(pieces, [](const Inventory& one, const Inventory& other) {
        if (one.endpoints.size() == other.endpoints.size())
            return lowest_guid(one) < lowest_guid(other);
        return one.endpoints.size() > other.endpoints.size();
    });
    return pieces;
}

}  // namespace ibweave
