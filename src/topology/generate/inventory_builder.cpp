#include "topology/generate/inventory_builder.hpp"

#include <fmt/format.h>

#include "fabric/fabric.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

// The locally administered bit is set, so that no real device has these GUIDs.
constexpr std::uint64_t first_host_guid = 0x0200'0000'0010'0000;
constexpr std::uint64_t first_switch_guid = 0x0200'0000'0100'0000;
constexpr std::uint64_t guid_spacing = 16;

}  // namespace

SwitchIndex InventoryBuilder::add_switch(std::string name) {
    const auto index = static_cast<SwitchIndex>(inventory_.switches.size());
    require_room_for(index + 1, inventory_.endpoints.size(), 0);
    add_generated_switch(inventory_, std::move(name), 0);
    return index;
}

InventoryBuilder::Switches InventoryBuilder::add_switches(std::string_view prefix, unsigned count) {
    Switches added;
    while (added.size() < count)
        added.push_back(add_switch(fmt::format("{}{:02}", prefix, added.size())));
    return added;
}

std::vector<InventoryBuilder::Switches> InventoryBuilder::add_tree(std::string_view prefix,
                                                                   const FatTreeShape& shape) {
    const Inventory tree = generate_fat_tree(shape);
    Switches added;
    for (const Switch& node : tree.switches)
        added.push_back(add_switch(std::string(prefix) + node.description));
    for (const Endpoint& host : tree.endpoints) add_hosts(added[host.attached_switch], 1);

    // A generated tree lists its cables from the leaves up, each with its lower end first.
    std::vector<unsigned> level(added.size());
    for (const auto& [lower, upper, rate] : tree.cables) {
        connect(added[lower.owner], added[upper.owner]);
        level[upper.owner] = level[lower.owner] + 1;
    }
    std::vector<Switches> levels(shape.levels.size());
    for (std::size_t at = 0; at < added.size(); ++at) levels[level[at]].push_back(added[at]);
    return levels;
}

void InventoryBuilder::add_hosts(SwitchIndex at, unsigned count) {
    require_room_for(inventory_.switches.size(), inventory_.endpoints.size() + count, 0);
    for (unsigned host = 0; host < count; ++host)
        add_generated_host(inventory_, new_port(at), rate_);
}

void InventoryBuilder::add_named_host(SwitchIndex at, std::string description) {
    add_hosts(at, 1);
    inventory_.endpoints.back().description = std::move(description);
}

void InventoryBuilder::connect(SwitchIndex one, SwitchIndex other, unsigned cables) {
    for (unsigned cable = 0; cable < cables; ++cable)
        inventory_.cables.push_back({new_port(one), new_port(other), rate_});
}

void InventoryBuilder::connect_all(const Switches& lower, const Switches& upper, unsigned cables) {
    for (const SwitchIndex child : lower) {
        for (const SwitchIndex parent : upper) connect(child, parent, cables);
    }
}

Inventory InventoryBuilder::finish() && {
    if (inventory_.endpoints.empty()) throw InputError("that fabric would have no host");
    std::vector<Inventory> pieces = split_into_subnets(std::move(inventory_));
    if (pieces.size() > 1)
        throw InputError("that cabling would leave {} pieces unconnected", pieces.size());
    return std::move(pieces.front());
}

SwitchPort InventoryBuilder::new_port(SwitchIndex at) {
    Switch& owner = inventory_.switches[at];
    if (owner.port_count == number(last_port))
        throw InputError("switch {} would need more than {} ports, which is the limit",
                         owner.description, owner.port_count);
    return {at, static_cast<Port>(++owner.port_count)};
}

void add_generated_switch(Inventory& inventory, std::string name, unsigned ports) {
    const auto guid = Guid{first_switch_guid + guid_spacing * inventory.switches.size()};
    inventory.switches.push_back(
        {.guid = guid, .port_guid = guid, .description = std::move(name), .port_count = ports});
}

void add_generated_host(Inventory& inventory, SwitchPort place, Rate rate) {
    const std::size_t host = inventory.endpoints.size();
    const std::uint64_t node_guid = first_host_guid + guid_spacing * host;
    // ibsim gives port n the node's GUID plus n, whatever the file says.
    inventory.endpoints.push_back({.guid = Guid{node_guid + 1},
                                   .node_guid = Guid{node_guid},
                                   .description = fmt::format("node{:05} HCA-1", host),
                                   .attached_switch = place.owner,
                                   .attached_port = place.port,
                                   .rate = rate});
}

void require_room_for(std::uint64_t switches, std::uint64_t hosts,
                      std::uint64_t ports_on_a_switch) {
    if (ports_on_a_switch > number(last_port))
        throw InputError("a switch would need {} ports, and the limit is 254", ports_on_a_switch);
    if (switches > most_switches || hosts + switches > number(last_unicast_lid)) {
        throw InputError(
            "that fabric is too large: a subnet has at most {} switches, and {} hosts "
            "and switches together",
            most_switches, number(last_unicast_lid));
    }
}

}  // namespace ibweave
