#pragma once

#include <map>
#include <string>
#include <vector>

#include "fabric/inventory.hpp"
#include "support/sorting.hpp"

namespace ibweave {

/// A multicast group. Both lists are sorted and free of repeats; a sender need not receive.
struct Group {
    std::string name;
    Lid lid = first_multicast_lid;
    std::vector<EndpointIndex> receivers;
    std::vector<EndpointIndex> senders;
    unsigned service_level = 0;

    bool operator==(const Group&) const = default;
};

inline std::vector<EndpointIndex> as_member_list(std::vector<EndpointIndex> endpoints) {
    sort_and_drop_repeats(endpoints);
    return endpoints;
}

/// The bits of one multicast LID in all switches' port masks, sorted. A switch copies a packet to
/// each of its ports listed here, except the one that the packet came in on.
using MulticastTree = std::vector<SwitchPort>;

using MulticastTables = std::map<Lid, MulticastTree>;

}  // namespace ibweave
