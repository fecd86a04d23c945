// A proven lower bound on the load of the busiest link.
//
// Idea. It is the highest of three.
//  1. An LFT sends all of a switch's hosts to one destination by one port, so their routes are
//     dealt to its cables in whole lots.
//  2. The routes from any group of switches to the rest must cross the cut between them. Groups are
//     the connected parts that form as switches are added one by one. From the leaves up, those are
//     the subtrees. By a random value that has been averaged between neighbours, they are the parts
//     that few cables join, such as islands: the values even out last across such a cut.
//  3. No route is shorter than the distance between its ends, and all links together carry them.
//
// Invariant. Each group gives a true bound, so a poor choice of groups only makes it lower.
//
// Cost. About a hundred passes over the links, and for direct networks the distances between hosts.

#include "metrics/lower_bound.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "support/disjoint_sets.hpp"
#include "support/sequences.hpp"
#include "topology/host_distances.hpp"
#include "topology/updown/hierarchy.hpp"

namespace ibweave {

namespace {

constexpr unsigned smoothed_orders = 3;
constexpr int smoothing_rounds = 24;

class BoundFinder {
public:
    BoundFinder(const Fabric& fabric, std::span<const float> slowness)
        : fabric_(fabric),
          graph_(fabric),
          slowness_(slowness),
          capacity_(graph_.link_count()),
          switch_capacity_(fabric.switch_count()) {
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            for (const Bundle& bundle : graph_.neighbours(at)) {
                for (const LinkIndex link : graph_.links(bundle))
                    capacity_[bundle.first] += 1 / double{slowness[link]};
                switch_capacity_[at] += capacity_[bundle.first];
            }
        }
    }

    double highest(const Workers& workers, double enough) const {
        double bound = by_cuts(Layers(graph_, filled_leaves(fabric_, graph_)).nearest_first);
        for (SwitchIndex at = 0; at < fabric_.switch_count() && bound < enough; ++at)
            bound = std::max(bound, by_whole_lots(at));
        if (bound < enough) bound = std::max(bound, by_distances(workers));
        for (unsigned seed = 0; seed < smoothed_orders && bound < enough; ++seed) {
            std::vector<SwitchIndex> order = smoothed_order(seed);
            bound = std::max(bound, by_cuts(order));
            std::ranges::reverse(order);
            bound = std::max(bound, by_cuts(order));
        }
        return bound;
    }

private:
    /// Each cable first gets the lots that fit its even share, and the rest go where they hurt
    /// least.
    double by_whole_lots(SwitchIndex at) const {
        const double lot = fabric_.hosts_on(at);
        const double lots = fabric_.host_count() - lot;
        if (lot == 0 || lots == 0) return 0;
        std::vector<std::pair<double, double>>
            cables;  // The load after one more lot, and its step.
        double left = lots;
        for (const Bundle& bundle : graph_.neighbours(at)) {
            for (const LinkIndex link : graph_.links(bundle)) {
                const double dealt =
                    std::floor((lots - 1) / switch_capacity_[at] / slowness_[link]);
                cables.emplace_back((dealt + 1) * lot * slowness_[link], lot * slowness_[link]);
                left -= dealt;
            }
        }
        for (;; --left) {
            auto& [load, step] = *std::ranges::min_element(cables);
            if (left <= 1) return load;
            load += step;
        }
    }

    double by_cuts(std::span<const SwitchIndex> order) const {
        struct Part {
            double hosts = 0;
            double cut = 0;
        };
        std::vector<Part> parts(fabric_.switch_count());
        std::vector<bool> added(parts.size());
        DisjointSets sets(parts.size());
        double bound = 0;
        for (const SwitchIndex at : order) {
            Part part{static_cast<double>(fabric_.hosts_on(at)), switch_capacity_[at]};
            for (const Bundle& bundle : graph_.neighbours(at)) {
                if (!added[bundle.peer]) continue;
                part.cut -= 2 * capacity_[bundle.first];
                const Part other = parts[sets.leader(bundle.peer)];
                if (sets.join(at, bundle.peer))
                    part = {part.hosts + other.hosts, part.cut + other.cut};
            }
            added[at] = true;
            parts[sets.leader(at)] = part;
            if (const double routes = part.hosts * (fabric_.host_count() - part.hosts); routes > 0)
                bound = std::max(bound, routes / part.cut);
        }
        return bound;
    }

    std::vector<SwitchIndex> smoothed_order(unsigned seed) const {
        std::mt19937 random(seed);
        std::vector<double> value(fabric_.switch_count());
        for (double& drawn : value) drawn = static_cast<double>(random());
        for (int round = 0; round < smoothing_rounds; ++round) {
            for (SwitchIndex at = 0; at < value.size(); ++at) {
                double sum = 0;
                for (const Bundle& bundle : graph_.neighbours(at))
                    sum += value[bundle.peer] * capacity_[bundle.first];
                value[at] = sum / switch_capacity_[at];
            }
        }
        return sorted_indices(value.size(), {}, [&](SwitchIndex at) { return value[at]; });
    }

    /// In a tree of many levels the cuts say as much, and sooner.
    double by_distances(const Workers& workers) const {
        if (2 * switches_with_hosts(fabric_).size() < fabric_.switch_count()) return 0;
        std::vector<unsigned> hosts(fabric_.switch_count());
        for (SwitchIndex at = 0; at < hosts.size(); ++at) hosts[at] = fabric_.hosts_on(at);
        return static_cast<double>(total_distance(graph_, hosts, workers)) /
               std::accumulate(switch_capacity_.begin(), switch_capacity_.end(), 0.0);
    }

    const Fabric& fabric_;
    SwitchGraph graph_;
    std::span<const float> slowness_;
    std::vector<double> capacity_;         ///< By a bundle's `first`.
    std::vector<double> switch_capacity_;  ///< By switch: of all its bundles.
};

}  // namespace

double least_peak_load(const LoadModel& model, std::span<const float> slowness, double enough) {
    if (model.fabric.switch_count() == 1) return 0;
    return BoundFinder(model.fabric, slowness).highest(model.workers, enough);
}

}  // namespace ibweave
