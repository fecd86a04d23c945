#include "unicast/host_order.hpp"
#include <algorithm>

namespace ibweave {

std::vector<EndpointIndex> hosts_in_order(const Fabric& fabric, SwitchIndex at) {
    std::vector<EndpointIndex> hosts;
    for (EndpointIndex endpoint = fabric.management_endpoint(at);
         endpoint < fabric.end_of_endpoints(at); ++endpoint) {
        if (fabric.endpoints()[endpoint].carries_traffic()) hosts.push_back(endpoint);
    }
    const auto is_nameless = [&](EndpointIndex host) {
        return fabric.endpoints()[host].description.empty();
    };
    if (std::ranges::none_of(hosts, is_nameless)) sort_by_name(fabric, hosts);
    return hosts;
}

PathSelection select_by_separation(const Fabric& fabric, std::span<const SwitchIndex> switches) {
    PathSelection selection{.rule = PathSelection::Rule::Separation};
    selection.position.assign(fabric.endpoint_count(), no_index);
    for (const SwitchIndex at : switches) {
        for (const EndpointIndex host : hosts_in_order(fabric, at))
            selection.position[host] = selection.host_count++;
    }
    return selection;
}

}  // namespace ibweave
