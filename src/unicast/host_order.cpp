#include "unicast/host_order.hpp"

namespace ibweave {

PathSelection select_by_separation(const Fabric& fabric, std::span<const SwitchIndex> switches) {
    PathSelection selection{.rule = PathSelection::Rule::Separation};
    selection.position.assign(fabric.endpoint_count(), no_index);
    for (const SwitchIndex at : switches) {
        for (EndpointIndex endpoint = fabric.management_endpoint(at);
             endpoint < fabric.end_of_endpoints(at); ++endpoint) {
            if (fabric.endpoints()[endpoint].carries_traffic()) {
                selection.position[endpoint] = selection.host_count++;
            }
        }
    }
    return selection;
}

}  // namespace ibweave
