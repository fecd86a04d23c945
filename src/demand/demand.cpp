#include "demand/demand.hpp"

namespace ibweave {

Demand Demand::uniform(const Fabric& fabric) {
    Demand demand(fabric);
    for (EndpointIndex port = 0; port < fabric.endpoint_count(); ++port) {
        if (fabric.endpoints()[port].carries_traffic()) demand.include(fabric, port);
    }
    return demand;
}

Demand Demand::uniform_among(const Fabric& fabric, std::span<const EndpointIndex> hosts) {
    Demand demand(fabric);
    for (const EndpointIndex host : hosts) demand.include(fabric, host);
    return demand;
}

void Demand::include(const Fabric& fabric, EndpointIndex host) {
    includes_[host] = true;
    ++hosts_on_[fabric.endpoints()[host].attached_switch];
    ++host_count_;
}

}  // namespace ibweave
