#pragma once

#include <map>
#include <string>
#include <vector>

#include "fabric/inventory.hpp"
#include "support/sequences.hpp"

namespace ibweave {

enum class GroupMode : std::uint8_t {
    Shared,     ///< One LID and one tree for all senders.
    PerSource,  ///< One of each for every sender.
    PerRoot,    ///< One of each for every root; the senders are dealt out among them.
};

/// Limits on one request, which bound its time and memory. A member counts once for each tree.
inline constexpr std::size_t most_trees = 65'536;
inline constexpr std::size_t most_memberships = 50'000'000;

/// A multicast group. Both lists are sorted and free of repeats; a sender need not receive.
struct Group {
    std::string name;
    Lid lid = first_multicast_lid;  ///< In a request, no_lid leaves the choice open.
    std::vector<EndpointIndex> receivers;
    std::vector<EndpointIndex> senders;
    unsigned sl = 0;
    GroupMode mode = GroupMode::Shared;
    double weight = 1;  ///< Its traffic, beside that of other groups.
    bool wants_spare = false;
    Lid partner = no_lid;  ///< The tree to keep away from: its spare, or the one whose spare it is.

    bool operator==(const Group&) const = default;
};

inline std::vector<EndpointIndex> as_member_list(std::vector<EndpointIndex> endpoints) {
    sort_and_drop_repeats(endpoints);
    return endpoints;
}

/// The bits of one multicast LID in all switches' port masks, sorted. A switch copies a packet to
/// each of its ports listed here, except the one that the packet came in on.
using MulticastTree = std::vector<SwitchPort>;

using Mfts = std::map<Lid, MulticastTree>;

}  // namespace ibweave
