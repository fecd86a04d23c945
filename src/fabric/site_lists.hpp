#pragma once

#include "fabric/inventory.hpp"

#include <map>

namespace ibweave {

/// GUIDs of nodes or ports, each with a name if the list has one.
using GuidList = std::map<Guid, std::string>;

/// What an operator knows and the cabling does not show. An empty list says nothing.
struct SiteLists {
    GuidList names;
    GuidList roots;  ///< Switches, or hosts that stand for theirs.
    GuidList compute_nodes;
    GuidList io_nodes;
};

void apply_site_lists(const SiteLists& lists, Inventory& inventory);

}  // namespace ibweave
