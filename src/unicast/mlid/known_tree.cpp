#include "unicast/mlid/known_tree.hpp"

#include <set>

#include "support/errors.hpp"

namespace ibweave {

namespace {

/// Rows are in the order that the names had, so their numbers stand for those.
Inventory home_cabling(const LftSnapshot& home, const Fabric& fabric) {
    const unsigned most_ports =
        std::ranges::max_element(fabric.switches(), {}, &Switch::port_count)->port_count;
    Inventory inventory;
    for (LftSnapshot::Row row = 0; row < home.switches.size(); ++row) {
        Switch node{.guid = home.switches[row].guid,
                    .description = std::to_string(row),
                    .port_count = most_ports};
        for (const LftSnapshot::Cable& cable : home.switches[row].cables) {
            node.port_count = std::max(node.port_count, number(cable.port));
            if (cable.peer < row)
                inventory.cables.push_back({{row, cable.port}, {cable.peer, cable.peer_port}});
        }
        inventory.switches.push_back(std::move(node));
    }
    return inventory;
}

/// With the hosts that run, and those that the state keeps a position for.
Fabric home_fabric(const Fabric& fabric, const UnicastState& state) {
    const Fabric bare(home_cabling(state.home_routes(), fabric));
    std::set<HostPlace> places;
    for (const EndpointIndex host : hosts_of(fabric)) places.insert(place_of(fabric, host));
    if (state.host_order && state.host_order->rule == PathSelection::Rule::SubtreeRank)
        places.insert(state.host_order->places.begin(), state.host_order->places.end());
    Inventory inventory = inventory_of(bare);
    for (const auto& [guid, port] : places) {
        const std::optional<SwitchIndex> at = bare.find_switch(guid);
        if (at && number(port) <= bare.switches()[*at].port_count &&
            !bare.link_at(*at, port).is_cabled())
            inventory.endpoints.push_back({.attached_switch = *at, .attached_port = port});
    }
    return Fabric(std::move(inventory));
}

/// Nothing if a switch or a host of the fabric has no place in the home tree.
std::optional<MportTree> with_labels_of(const Fabric& home, const Fabric& fabric, unsigned arity) {
    MportTree tree = recognise_mport_tree(home, arity);
    const std::vector<MportTree::Place> known = std::exchange(tree.places, {});
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        const std::optional<SwitchIndex> same = home.find_switch(fabric.switches()[at].guid);
        if (!same) return std::nullopt;
        MportTree::Place& place = tree.places.emplace_back(known[*same]);
        const auto is_lost = [&](Port port) { return !fabric.link_at(at, port).leads_to_switch(); };
        std::ranges::replace_if(place.up, is_lost, no_port);
        if (place.height > 0) std::ranges::replace_if(place.down, is_lost, no_port);
    }
    find_roots_and_hosts(fabric, tree);
    const auto absent = static_cast<std::size_t>(std::ranges::count(tree.hosts, no_index));
    if (tree.hosts.size() - absent < fabric.host_count()) return std::nullopt;
    return tree;
}

}  // namespace

MportTree known_tree(const Fabric& fabric, const UnicastState& state) {
    const unsigned arity = state.host_order ? state.host_order->arity : 0;
    if (!SnapshotView(state.home_routes(), fabric).change().added) {
        try {
            if (auto tree = with_labels_of(home_fabric(fabric, state), fabric, arity))
                return std::move(*tree);
        } catch (const RoutingError&) {
            // What is left may be a tree all the same.
        }
    }
    return recognise_mport_tree(fabric, arity);
}

}  // namespace ibweave
