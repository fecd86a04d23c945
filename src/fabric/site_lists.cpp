#include "fabric/site_lists.hpp"
#include <algorithm>

namespace ibweave {

namespace {

void rename(const GuidList& names, Guid guid, std::string& description) {
    if (const auto found = names.find(guid); found != names.end() && !found->second.empty())
        description = found->second;
}

bool is_listed(const Switch& node, const GuidList& list) {
    return list.contains(node.guid) || list.contains(node.port_guid);
}

bool is_listed(const Endpoint& port, const GuidList& list) {
    return list.contains(port.guid) || list.contains(port.node_guid);
}

}  // namespace

std::vector<std::string> apply_site_lists(const SiteLists& lists, Inventory& inventory) {
    for (Switch& node : inventory.switches) {
        rename(lists.names, node.guid, node.description);
        node.is_named_root = is_listed(node, lists.roots);
    }
    for (Endpoint& port : inventory.endpoints) {
        rename(lists.names, port.node_guid, port.description);
        if (is_listed(port, lists.roots))
            inventory.switches[port.attached_switch].is_named_root = true;
        port.stores = is_listed(port, lists.io_nodes) || is_listed(port, lists.routed_first);
        port.computes = !is_listed(port, lists.io_nodes) &&
                        (lists.compute_nodes.empty() || is_listed(port, lists.compute_nodes));
    }
    std::vector<std::string> warnings;
    const auto warn_if_unmatched = [&](const GuidList& list, const std::string& name) {
        const auto is_in_it = [&](const auto& part) { return is_listed(part, list); };
        if (!list.empty() && std::ranges::none_of(inventory.switches, is_in_it) &&
            std::ranges::none_of(inventory.endpoints, is_in_it))
            warnings.push_back("the list of " + name +
                               " is ignored, as the fabric has none of its GUIDs");
    };
    warn_if_unmatched(lists.roots, "roots");
    warn_if_unmatched(lists.compute_nodes, "compute nodes");
    warn_if_unmatched(lists.io_nodes, "I/O nodes");
    return warnings;
}

}  // namespace ibweave
