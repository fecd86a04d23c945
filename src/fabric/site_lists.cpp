#include "fabric/site_lists.hpp"

namespace ibweave {

namespace {

void rename(const GuidList& names, Guid guid, std::string& description) {
    if (const auto found = names.find(guid); found != names.end() && !found->second.empty())
        description = found->second;
}

}  // namespace

void apply_site_lists(const SiteLists& lists, Inventory& inventory) {
    for (Switch& node : inventory.switches) {
        rename(lists.names, node.guid, node.description);
        node.is_named_root =
            lists.roots.contains(node.guid) || lists.roots.contains(node.port_guid);
    }
    for (Endpoint& port : inventory.endpoints) {
        const auto is_in = [&](const GuidList& list) {
            return list.contains(port.guid) || list.contains(port.node_guid);
        };
        rename(lists.names, port.node_guid, port.description);
        if (is_in(lists.roots)) inventory.switches[port.attached_switch].is_named_root = true;
        port.computes =
            !is_in(lists.io_nodes) && (lists.compute_nodes.empty() || is_in(lists.compute_nodes));
    }
}

}  // namespace ibweave
