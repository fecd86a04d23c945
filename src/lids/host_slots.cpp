#include "lids/host_slots.hpp"

#include <bitset>
#include <map>

namespace ibweave {

std::vector<SwitchPort> ports_by_position(const Fabric& fabric,
                                          std::span<const SwitchIndex> host_switches) {
    std::map<unsigned, std::bitset<number(no_port)>> host_ports_by_size;
    for (const Link& link : fabric.links()) {
        if (fabric.leads_to_host(link))
            host_ports_by_size[fabric.switches()[link.owner].port_count].set(number(link.port));
    }
    std::vector<SwitchPort> ports;
    for (const SwitchIndex at : host_switches) {
        const auto& host_ports = host_ports_by_size[fabric.switches()[at].port_count];
        for (const Link& link : fabric.links_of(at)) {
            if (fabric.leads_to_host(link) || (!link.is_cabled() && host_ports[number(link.port)]))
                ports.push_back({at, link.port});
        }
    }
    return ports;
}

HostSlots slots_by_position(const Fabric& fabric, std::span<const SwitchIndex> host_switches) {
    HostSlots slots;
    for (const auto [at, port] : ports_by_position(fabric, host_switches))
        slots.push_back(fabric.link_at(at, port).peer_endpoint);
    return slots;
}

}  // namespace ibweave
