#include "theses/collective/planner.hpp"

#include "support/errors.hpp"
#include "theses/collective/halving.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <random>

namespace ibweave {

// Many multicasts at once, made of unicasts.
//
// Idea. U-mesh and U-torus sort the hosts in dimension order and halve that chain again and again,
// so that the sends of one step keep out of each other's way. With a partition, a multicast goes to
// a representative in one distributor, from there to that distributor's host in each block with
// destinations, and from those to the destinations.
//
// Invariant. A multicast has one agent in each block, and sends to no host that has the message.
//
// Cost. A sort of the destinations, and for even balance a look at each place of one distributor.

namespace {

class Planner {
public:
    Planner(const Fabric& fabric, const Embedding& embedding, const ScheduleRequest& request)
        : fabric_(fabric),
          embedding_(embedding),
          request_(request),
          hosts_at_(grid().size()),
          represented_at_(grid().size()),
          random_(request.seed) {
        for (EndpointIndex port = 0; port < fabric.endpoint_count(); ++port) {
            if (fabric.endpoints()[port].carries_traffic())
                hosts_at_[place_of(port)].push_back(port);
            std::uint64_t key = 0;
            for (std::size_t axis = 0; axis < grid().axes().size(); ++axis)
                key = key * grid().axes()[axis].side + grid().coordinate(place_of(port), axis);
            chain_order_.push_back(key << 32 | port);
        }
        if (request.type == PartitionType::None) return;
        partition_.emplace(grid(), request.type, request.dilation);
        carried_by_.resize(partition_->distributors().size());
        if (request.balancing == Balancing::Off && request.type != PartitionType::Two &&
            request.type != PartitionType::Four)
            throw RoutingError(
                "without balancing each source must lie in a distributor; types II and IV would "
                "work");
    }

    void plan(Multicast& multicast) {
        if (multicast.destinations.empty()) return;
        if (partition_) {
            plan_three_phases(multicast);
        } else {
            halve(multicast.source, multicast.destinations, {}, multicast.sends);
        }
        ++planned_;
    }

private:
    using Distributor = Partition::Distributor;

    const Grid& grid() const { return embedding_.grid; }
    Grid::Place place_of(EndpointIndex port) const {
        return embedding_.places[fabric_.endpoints()[port].attached_switch];
    }

    void plan_three_phases(Multicast& multicast) {
        const EndpointIndex source = multicast.source;
        std::map<Grid::Place, std::vector<EndpointIndex>> members;
        for (const EndpointIndex host : multicast.destinations)
            members[partition_->block_of(place_of(host))].push_back(host);
        const Distributor distributor = choose_distributor(source);
        const Grid::Place home = choose_block(source, distributor.offset);
        members.try_emplace(home);

        std::map<Grid::Place, EndpointIndex> agents;
        std::vector<EndpointIndex> to_reach;
        for (const auto& [block, hosts] : members) {
            agents[block] = choose_agent(block + distributor.offset, source, hosts);
            if (block != home && agents[block] != source) to_reach.push_back(agents[block]);
        }
        if (agents[home] != source)
            multicast.sends.push_back({source, agents[home], Phase::Balance});
        halve(agents[home], std::move(to_reach), {.direction = distributor.direction},
              multicast.sends);
        for (auto& [block, hosts] : members) {
            std::erase(hosts, agents[block]);
            halve(agents[block], std::move(hosts), {.phase = Phase::Collect}, multicast.sends);
        }
    }

    Distributor choose_distributor(EndpointIndex source) {
        const std::vector<Distributor>& all = partition_->distributors();
        if (request_.balancing == Balancing::Random) return all[random_() % all.size()];
        if (request_.balancing == Balancing::Off)
            return *std::ranges::lower_bound(
                all, place_of(source) - partition_->block_of(place_of(source)), {},
                &Distributor::offset);
        const auto least = std::ranges::min_element(carried_by_);
        ++*least;
        return all[least - carried_by_.begin()];
    }

    Grid::Place choose_block(EndpointIndex source, Grid::Place offset) {
        const std::vector<Grid::Place>& all = partition_->blocks();
        if (request_.balancing == Balancing::Random) return all[random_() % all.size()];
        if (request_.balancing == Balancing::Off) return partition_->block_of(place_of(source));
        const Grid::Place best = std::ranges::min(all, {}, [&](Grid::Place block) {
            return std::pair(represented_at_[block + offset],
                             distance(place_of(source), block + offset));
        });
        ++represented_at_[best + offset];
        return best;
    }

    unsigned distance(Grid::Place one, Grid::Place other) const {
        unsigned hops = 0;
        for (std::size_t axis = 0; axis < grid().axes().size(); ++axis) {
            const auto [low, high] =
                std::minmax({grid().coordinate(one, axis), grid().coordinate(other, axis)});
            hops += grid().axes()[axis].wraps
                        ? std::min(high - low, grid().axes()[axis].side - high + low)
                        : high - low;
        }
        return hops;
    }

    /// At `place`, a host that needs the message anyway, or else each in turn. If there is none,
    /// some destination in the block stands in.
    EndpointIndex choose_agent(Grid::Place place, EndpointIndex source,
                               const std::vector<EndpointIndex>& members) const {
        if (place_of(source) == place) return source;
        const auto member =
            std::ranges::find(members, place, [&](EndpointIndex host) { return place_of(host); });
        if (member != members.end()) return *member;
        if (!hosts_at_[place].empty()) return hosts_at_[place][planned_ % hosts_at_[place].size()];
        return members.empty() ? source : members.front();
    }

    /// Appends the sends from `root` to `chain`, step by step, with the phase and direction of
    /// `kind`.
    void halve(EndpointIndex root, std::vector<EndpointIndex> chain, Send kind,
               std::vector<Send>& sends) const {
        chain.push_back(root);
        std::ranges::sort(chain, {}, [&](EndpointIndex host) {
            return kind.direction == Direction::Negative ? ~chain_order_[host] : chain_order_[host];
        });
        // With its root in front, U-mesh is U-torus.
        if (is_torus(grid()) && kind.phase == Phase::Distribute)
            std::rotate(chain.begin(), std::ranges::find(chain, root), chain.end());
        halve_chain(chain, root, kind, sends);
    }

    const Fabric& fabric_;
    const Embedding& embedding_;
    ScheduleRequest request_;
    std::optional<Partition> partition_;
    std::vector<std::uint64_t>
        chain_order_;  ///< By endpoint. The axis that is routed first counts most.
    std::vector<std::vector<EndpointIndex>> hosts_at_;
    std::vector<std::size_t> represented_at_;  ///< By place.
    std::vector<std::size_t> carried_by_;      ///< By distributor.
    std::size_t planned_ = 0;
    std::mt19937_64 random_;
};

}  // namespace

SendSchedule multicasts_of(std::span<const Group> groups) {
    SendSchedule multicasts;
    std::size_t pairs = 0;
    for (const Group& group : groups) {
        if ((pairs += group.senders.size() * group.receivers.size()) > most_sends)
            throw InputError("the groups have more than {} pairs of sender and receiver",
                             most_sends);
        for (const EndpointIndex sender : group.senders)
            std::erase(multicasts.emplace_back(Multicast{sender, group.receivers}).destinations,
                       sender);
    }
    return multicasts;
}

SendSchedule plan_sends(const Fabric& fabric, const Embedding& embedding, SendSchedule multicasts,
                        const ScheduleRequest& request) {
    Planner planner(fabric, embedding, request);
    for (Multicast& multicast : multicasts) planner.plan(multicast);
    return multicasts;
}

}  // namespace ibweave
