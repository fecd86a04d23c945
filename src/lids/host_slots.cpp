#include "lids/host_slots.hpp"

#include <bitset>
#include <map>

namespace ibweave {

HostSlots slots_by_position(const Fabric& fabric, std::span<const SwitchIndex> host_switches) {
    std::map<unsigned, std::bitset<number(no_port)>> host_ports_by_size;
    for (const Link& link : fabric.links()) {
        if (fabric.leads_to_host(link))
            host_ports_by_size[fabric.switches()[link.owner].port_count].set(number(link.port));
    }
    HostSlots slots;
    for (const SwitchIndex at : host_switches) {
        const auto& host_ports = host_ports_by_size[fabric.switches()[at].port_count];
        for (const Link& link : fabric.links_of(at)) {
            if (fabric.leads_to_host(link)) {
                slots.push_back(link.peer_endpoint);
            } else if (!link.is_cabled() && host_ports[number(link.port)]) {
                slots.push_back(no_index);
            }
        }
    }
    return slots;
}

}  // namespace ibweave
