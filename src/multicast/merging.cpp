// Chooses which groups share a tree when the switches' tables cannot hold one for each.
//
// Idea. Agglomerative clustering. A merge hands each group's packets to the receivers that only the
// other has, so its cost is those receivers times the group's weight, both ways round. The cheapest
// pair merges first; among equals the lightest, and then the one whose receivers lie nearest.
// Each group offers its best
// partner in a queue, and looks again when that partner has changed.
//
// Cost. Each look passes once over all groups, and over those that share a receiver.

#include "multicast/merging.hpp"

#include <algorithm>
#include <queue>

#include "support/disjoint_sets.hpp"
#include "tables/routed_groups.hpp"

namespace ibweave {

namespace {

bool overlap(const Footprint& one, const Footprint& other) {
    return std::ranges::any_of(
        one, [&](SwitchIndex at) { return std::ranges::binary_search(other, at); });
}

class Clustering {
public:
    Clustering(std::vector<Group> groups, std::vector<Footprint> footprints,
               EndpointIndex endpoint_count)
        : groups_(std::move(groups)),
          footprints_(std::move(footprints)),
          heard_by_(endpoint_count),
          sets_(groups_.size()) {
        for (std::uint32_t index = 0; index < groups_.size(); ++index) {
            sketches_.push_back(sketch_of(groups_[index]));
            for (const EndpointIndex receiver : groups_[index].receivers)
                heard_by_[receiver].push_back(index);
        }
        for (std::uint32_t index = 0; index < groups_.size(); ++index) offer(index);
    }

    bool merge_cheapest() {
        while (!offers_.empty()) {
            const Offer best = offers_.top();
            offers_.pop();
            const bool current = sketches_[best.group].open && sketches_[best.partner].open &&
                                 sketches_[best.partner].changes == best.partner_changes;
            if (current) merge(best.group, best.partner);
            offer(best.group);
            if (current) return true;
        }
        return false;
    }

    std::uint32_t cluster_of(std::uint32_t index) { return sets_.leader(index); }

private:
    /// What a look needs of each group, kept together for the cache's sake.
    struct Sketch {
        double weight = 0;
        std::uint32_t receivers = 0;
        EndpointIndex first_receiver = 0;
        unsigned sl = 0;
        unsigned changes = 0;
        bool open = false;
    };

    struct Offer {
        std::tuple<double, double, std::uint32_t> cost;
        std::uint32_t group = 0;
        std::uint32_t partner = no_index;
        unsigned partner_changes = 0;

        bool operator<(const Offer& other) const {
            return std::tie(other.cost, other.group) < std::tie(cost, group);
        }
    };

    static Sketch sketch_of(const Group& group, unsigned changes = 0) {
        return {group.weight,
                static_cast<std::uint32_t>(group.receivers.size()),
                group.receivers.empty() ? 0 : group.receivers.front(),
                group.sl,
                changes,
                group.lid == no_lid};
    }

    void offer(std::uint32_t index) {
        const Sketch& own = sketches_[index];
        if (!own.open) return;
        std::vector<std::uint32_t> common(groups_.size());
        for (const EndpointIndex receiver : groups_[index].receivers) {
            for (const std::uint32_t other : heard_by_[receiver]) ++common[other];
        }
        Offer best{.group = index};
        for (std::uint32_t partner = 0; partner < sketches_.size(); ++partner) {
            const Sketch& other = sketches_[partner];
            if (!other.open || partner == index || other.sl != own.sl) continue;
            const std::tuple cost{own.weight * (other.receivers - common[partner]) +
                                      other.weight * (own.receivers - common[partner]),
                                  own.weight + other.weight,
                                  own.first_receiver ^ other.first_receiver};
            if ((best.partner == no_index || cost < best.cost) &&
                overlap(footprints_[index], footprints_[partner])) {
                best = {cost, index, partner, other.changes};
            }
        }
        if (best.partner != no_index) offers_.push(best);
    }

    void merge(std::uint32_t index, std::uint32_t partner) {
        for (const EndpointIndex receiver : groups_[partner].receivers) {
            std::erase(heard_by_[receiver], partner);
            if (!std::ranges::binary_search(groups_[index].receivers, receiver))
                heard_by_[receiver].push_back(index);
        }
        absorb(groups_[index], groups_[partner]);
        std::ranges::copy(footprints_[partner], std::back_inserter(footprints_[index]));
        sort_and_drop_repeats(footprints_[index]);
        sketches_[index] = sketch_of(groups_[index], sketches_[index].changes + 1);
        sketches_[partner].open = false;
        sets_.join(partner, index);
    }

    std::vector<Group> groups_;
    std::vector<Footprint> footprints_;
    std::vector<std::vector<std::uint32_t>> heard_by_;  ///< By endpoint: the groups it receives.
    DisjointSets sets_;
    std::vector<Sketch> sketches_;
    std::priority_queue<Offer> offers_;
};

}  // namespace

std::vector<std::uint32_t> choose_merges(std::vector<Group> groups,
                                         std::vector<Footprint> footprints,
                                         EndpointIndex endpoint_count, std::size_t merges) {
    std::vector<std::uint32_t> clusters(groups.size());
    Clustering clustering(std::move(groups), std::move(footprints), endpoint_count);
    while (merges > 0 && clustering.merge_cheapest()) --merges;
    for (std::uint32_t index = 0; index < clusters.size(); ++index)
        clusters[index] = clustering.cluster_of(index);
    return clusters;
}

}  // namespace ibweave
