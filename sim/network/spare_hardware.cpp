#include "network/spare_hardware.hpp"

#include <fmt/format.h>

namespace ibweave {

Fabric with_spare_hardware(const Fabric& fabric, const MportTree& tree) {
    Inventory inventory = inventory_of(fabric);
    const auto next_port = [&](SwitchIndex at) {
        return SwitchPort{at, static_cast<Port>(++inventory.switches[at].port_count)};
    };
    const auto rate_of = [&](EndpointIndex host) { return fabric.endpoints()[host].rate; };
    std::uint64_t last_guid = 0;
    const auto add_switch = [&] {
        // Switches are ordered by name, and this one sorts after all that there were.
        const Guid guid{++last_guid};
        inventory.switches.push_back(
            {guid, guid,
             fmt::format("{} spare {}", fabric.switches().back().description, last_guid)});
        return static_cast<SwitchIndex>(inventory.switches.size() - 1);
    };

    std::vector<SwitchIndex> level;
    for (std::size_t place = 0; place < tree.hosts.size(); ++place) {
        const EndpointIndex host = tree.hosts[place];
        if (place % tree.arity == 0) {
            level.push_back(add_switch());
            inventory.cables.push_back({next_port(level.back()),
                                        next_port(fabric.endpoints()[host].attached_switch),
                                        rate_of(host)});
        }
        // Of this kind, it does not count as one more host.
        inventory.endpoints.push_back({.kind = EndpointKind::Aggregator,
                                       .guid = Guid{++last_guid},
                                       .node_guid = Guid{last_guid},
                                       .attached_switch = level.back(),
                                       .attached_port = next_port(level.back()).port,
                                       .rate = rate_of(host)});
    }
    while (level.size() > 1) {
        const std::vector<SwitchIndex> children = std::exchange(level, {});
        for (std::size_t place = 0; place < children.size(); ++place) {
            if (place % tree.arity == 0) level.push_back(add_switch());
            inventory.cables.push_back(
                {next_port(level.back()), next_port(children[place]), rate_of(tree.hosts.front())});
        }
    }
    return Fabric(std::move(inventory));
}

}  // namespace ibweave
