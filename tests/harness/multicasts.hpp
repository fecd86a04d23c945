#pragma once

#include "harness/fabrics.hpp"
#include "theses/collective/planner.hpp"

namespace ibweave::testing {

/// `count` seeded multicasts, from the first `sources` hosts of a random order in turn.
inline SendSchedule random_multicasts(const Fabric& fabric, unsigned count, unsigned sources,
                                      unsigned destinations, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<EndpointIndex> senders = hosts_of(fabric);
    std::vector<EndpointIndex> hosts = senders;
    shuffle_repeatably(senders, random);
    std::vector<Group> groups;
    for (unsigned index = 0; index < count; ++index) {
        shuffle_repeatably(hosts, random);
        const auto end = hosts.begin() + std::min<std::ptrdiff_t>(destinations, std::ssize(hosts));
        groups.push_back({.receivers = as_member_list({hosts.begin(), end}),
                          .senders = {senders[index % sources % senders.size()]}});
    }
    return multicasts_of(groups);
}

}  // namespace ibweave::testing
