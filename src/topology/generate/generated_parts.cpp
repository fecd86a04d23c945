#include "topology/generate/generated_parts.hpp"

#include <fmt/format.h>

#include "fabric/fabric.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

constexpr std::uint64_t first_host_guid = 0x0200'0000'0010'0000;
constexpr std::uint64_t first_switch_guid = 0x0200'0000'0100'0000;
constexpr std::uint64_t guid_spacing = 16;

}  // namespace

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
        throw InputError(
            fmt::format("a switch would need {} ports, and the limit is 254", ports_on_a_switch));
    if (switches > most_switches || hosts + switches > number(last_unicast_lid)) {
        throw InputError(
            fmt::format("that fabric is too large: a subnet has at most {} switches, and {} hosts "
                        "and switches together",
                        most_switches, number(last_unicast_lid)));
    }
}

}  // namespace ibweave
