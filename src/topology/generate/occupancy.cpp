#include "topology/generate/occupancy.hpp"

#include <algorithm>
#include <map>
#include <random>

#include "topology/generate/inventory_builder.hpp"

namespace ibweave {

void half_fill_racks(Inventory& inventory, std::uint64_t seed) {
    const auto node_of = [](const Endpoint& host) {
        return host.description.substr(0, host.description.find(' '));
    };
    std::vector<std::vector<std::string>> racks(inventory.switches.size());
    for (const Endpoint& host : inventory.endpoints)
        racks[host.attached_switch].push_back(node_of(host));

    std::mt19937_64 random(seed);
    std::map<std::string, bool> stays;
    for (const std::vector<std::string>& nodes : racks) {
        if (nodes.empty()) continue;
        const std::size_t kept = 1 + random() % nodes.size();
        for (std::size_t slot = 0; slot < nodes.size(); ++slot)
            stays.try_emplace(nodes[slot], slot < kept);
    }
    std::erase_if(inventory.endpoints,
                  [&](const Endpoint& host) { return !stays.at(node_of(host)); });
}

void add_empty_ports(Inventory& inventory, unsigned ports) {
    require_room_for(0, 0, ports);
    for (Switch& node : inventory.switches) node.port_count = std::max(node.port_count, ports);
}

}  // namespace ibweave
