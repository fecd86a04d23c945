// The partitioning thesis's three phases, on any fabric.
//
// Idea. The blocks are leaves or subtrees, so a message enters each of them once. One destination
// in each block is its agent. The agents halve their chain, and then each the chain of its block. A
// source that has many multicasts to make passes each to an agent, and makes no other send for it.
//
// Invariant. A multicast has one agent in each block with destinations, and no relay.
//
// Cost. A sort of the destinations.

#include "theses/collective/block_planner.hpp"

#include <map>

#include "support/disjoint_sets.hpp"
#include "theses/collective/halving.hpp"
#include "topology/topology.hpp"

namespace ibweave {

namespace {

class BlockPlanner {
public:
    BlockPlanner(const Fabric& fabric, const HostBlocks& blocks, const ScheduleRequest& request,
                 const SendSchedule& multicasts)
        : fabric_(fabric),
          blocks_(blocks),
          request_(request),
          sends_of_(fabric.endpoint_count()),
          multicasts_of_(fabric.endpoint_count()),
          random_(request.seed) {
        for (const Multicast& multicast : multicasts) ++multicasts_of_[multicast.source];
    }

    void plan(Multicast& multicast) {
        if (multicast.destinations.empty()) return;
        if (request_.type == PartitionType::None) {
            Hosts all = multicast.destinations;
            all.push_back(multicast.source);
            halve(std::move(all), multicast.source, Phase::Distribute, multicast.sends);
        } else {
            plan_three_phases(multicast);
        }
        for (const Send& send : multicast.sends) ++sends_of_[send.from];
    }

private:
    using Hosts = std::vector<EndpointIndex>;

    void plan_three_phases(Multicast& multicast) {
        const EndpointIndex source = multicast.source;
        std::map<std::uint32_t, Hosts> members;
        for (const EndpointIndex host : multicast.destinations)
            members[block_of(host)].push_back(host);
        const bool passes_on = request_.balancing != Balancing::Off && multicasts_of_[source] > 1;
        if (!passes_on) members[block_of(source)].push_back(source);

        Hosts agents;
        for (const auto& [block, hosts] : members)
            agents.push_back(!passes_on && block == block_of(source) ? source : choose(hosts));
        const EndpointIndex root = passes_on ? choose(agents) : source;
        if (passes_on) multicast.sends.push_back({source, root, Phase::Balance});
        halve(agents, root, Phase::Distribute, multicast.sends);
        auto agent = agents.begin();
        for (auto& [block, hosts] : members)
            halve(std::move(hosts), *agent++, Phase::Collect, multicast.sends);
    }

    std::uint32_t block_of(EndpointIndex host) const {
        const SwitchIndex at = fabric_.endpoints()[host].attached_switch;
        return request_.type == PartitionType::Leaves ? at : blocks_.subtree[at];
    }

    /// The multicasts that a host has yet to start count among its sends.
    EndpointIndex choose(const Hosts& hosts) {
        if (request_.balancing == Balancing::Random) return hosts[random_() % hosts.size()];
        if (request_.balancing == Balancing::Off) return hosts.front();
        return std::ranges::min(
            hosts, {}, [&](EndpointIndex host) { return sends_of_[host] + multicasts_of_[host]; });
    }

    void halve(Hosts chain, EndpointIndex root, Phase phase, std::vector<Send>& sends) const {
        std::ranges::sort(chain, {}, [&](EndpointIndex host) {
            return std::pair(blocks_.position[fabric_.endpoints()[host].attached_switch], host);
        });
        // Otherwise the hosts in the middle would pass on every multicast.
        std::rotate(chain.begin(), std::ranges::find(chain, root), chain.end());
        halve_chain(chain, root, {.phase = phase}, sends);
    }

    const Fabric& fabric_;
    const HostBlocks& blocks_;
    ScheduleRequest request_;
    std::vector<std::size_t> sends_of_;       ///< By endpoint, so far.
    std::vector<std::size_t> multicasts_of_;  ///< By source.
    std::mt19937_64 random_;
};

}  // namespace

HostBlocks::HostBlocks(const Fabric& fabric) : position(fabric.switch_count(), no_index) {
    const Topology topology(fabric, Workers());
    DisjointSets subtrees(fabric.switch_count());
    std::uint32_t next = 0;
    for (const SwitchIndex leaf : topology.hierarchy().host_switches) {
        position[leaf] = next++;
        for (const Bundle& cables : topology.graph().neighbours(leaf)) {
            if (fabric.hosts_on(cables.peer) == 0) subtrees.join(leaf, cables.peer);
        }
    }
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at)
        subtree.push_back(subtrees.leader(at));
}

SendSchedule plan_block_sends(const Fabric& fabric, const HostBlocks& blocks,
                              SendSchedule multicasts, const ScheduleRequest& request) {
    BlockPlanner planner(fabric, blocks, request, multicasts);
    for (Multicast& multicast : multicasts) planner.plan(multicast);
    return multicasts;
}

}  // namespace ibweave
