#pragma once

#include "fabric/inventory.hpp"

#include <map>
#include <vector>

namespace ibweave {

/// GUIDs of nodes or ports, each with a name if the list has one.
using GuidList = std::map<Guid, std::string>;

/// What an operator knows and the cabling does not show. An empty list says nothing.
struct SiteLists {
    GuidList names;
    GuidList roots;  ///< Switches, or hosts that stand for theirs.
    GuidList compute_nodes;
    GuidList io_nodes;
    GuidList routed_first;  ///< Like the I/O nodes, these are taken for storage.
};

/// Returns a warning for each list, other than the names, that matches nothing.
std::vector<std::string> apply_site_lists(const SiteLists& lists, Inventory& inventory);

}  // namespace ibweave
