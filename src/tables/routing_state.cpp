#include "tables/routing_state.hpp"

namespace ibweave {

GuidPorts guid_ports_of(const Fabric& fabric, const MulticastTree& tree) {
    GuidPorts ports;
    ports.reserve(tree.size());
    for (const auto& [owner, port] : tree) ports.emplace_back(fabric.switches()[owner].guid, port);
    return ports;
}

MulticastTree tree_on(const Fabric& fabric, const GuidPorts& ports) {
    MulticastTree tree;
    for (const auto& [guid, port] : ports) {
        const auto at = fabric.find_switch(guid);
        if (at && number(port) <= fabric.switches()[*at].port_count) tree.push_back({*at, port});
    }
    sort_and_drop_repeats(tree);
    return tree;
}

}  // namespace ibweave
