// Shorter paths on several lanes.
//
// Idea. Each lane has its own order of the switches, and carries only paths that never turn from
// down to up in it. A connection has one service level, so the paths of a pair of switches must fit
// one lane in both directions. Pairs are settled in rounds, the nearest first: each end steps to a
// neighbour that is settled already, the shortest and then the cheapest two that have a lane in
// common.
//
// A pair can be left with no such steps. It is then pinned to its one-lane paths, and the ways that
// this upsets are settled again. If that goes on too long, every pair is pinned. So lanes cannot
// run out.
//
// A repair starts with the old paths that are still whole, and gives one up before it pins a pair.
//
// Invariant. A settled way leads only over settled ways, and knows all lanes that it fits.
//
// Cost. For each attempt, a look at the neighbours of both ends of each pair in a few rounds.
// Memory for each pair of switches.

#include "unicast/layered_routes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/permutation.hpp"
#include "topology/peeling.hpp"
#include "topology/rank_mending.hpp"
#include "unicast/host_order.hpp"
#include "unicast/switch_routes.hpp"

namespace ibweave {

namespace {

constexpr int most_attempts = 64;
constexpr int balancing_attempts = 3;
constexpr SwitchIndex most_switches_balanced_again = 1024;

using LaneSet = std::uint8_t;
using Ranks = std::vector<std::uint32_t>;

/// From one switch to one target.
struct Way {
    std::uint16_t length = 0;
    std::uint8_t step = 0;  ///< Among the switch's neighbours.
    LaneSet lanes = 0;      ///< Those it fits; none while it is unsettled.
    LaneSet descents = 0;   ///< Those in which it only goes down.
};

enum class Bond : std::uint8_t { Free, Inherited, Pinned };

class Layering {
public:
    Layering(const Terrain& terrain, std::vector<Ranks> ranks)
        : terrain_(terrain),
          graph_(terrain.graph),
          size_(graph_.switch_count()),
          ranks_(std::move(ranks)),
          bonds_(std::size_t{size_} * size_),
          bound_steps_(bonds_.size()),
          loads_(size_),
          upward_(size_) {
        for (SwitchIndex at = 0; at < size_; ++at) {
            for (const Bundle& bundle : graph_.neighbours(at)) {
                Load& load = loads_[at].emplace_back();
                for (const LinkIndex link : graph_.links(bundle))
                    load.slowness = std::max(
                        load.slowness, terrain.slowness[link] / static_cast<float>(bundle.count));
                LaneSet& lanes = upward_[at].emplace_back();
                for (std::size_t lane = 0; lane < ranks_.size(); ++lane) {
                    if (ranks_[lane][bundle.peer] < ranks_[lane][at])
                        lanes |= static_cast<LaneSet>(1U << lane);
                }
            }
        }
    }

    /// Takes the steps to each switch's own LID from `chart`.
    void inherit(const Overlay& chart) {
        std::vector<Port> column(size_);
        for (SwitchIndex target = 0; target < size_; ++target) {
            chart.read(terrain_.fabric.management_endpoint(target), 0, column);
            for (SwitchIndex at = 0; at < size_; ++at)
                bind(at, target, column[at], Bond::Inherited);
        }
    }

    /// Makes at least `attempts`, each of which knows the loads of those before.
    void solve(int attempts) {
        for (int attempt = 1;; ++attempt) {
            const std::vector<Pair> stranded = settle_all();
            if (stranded.empty() && attempt >= attempts) return;
            if (attempt >= attempts) keep_settled_ways();
            for (const auto& [one, other] : stranded) rescue(one, other);
            for (SwitchIndex target = 0; attempt == most_attempts && target < size_; ++target) {
                for (SwitchIndex at = 0; at < size_; ++at) pin(at, target);
            }
        }
    }

    bool shortens_paths() const {
        std::int64_t saved = 0;
        for (const Target& target : terrain_.targets) {
            const Approach approach = terrain_.paths.approach(target.at);
            for (const SwitchIndex at : terrain_.hierarchy.host_switches) {
                const std::int64_t routes =
                    std::ssize(target.base_lids) * terrain_.fabric.hosts_on(at);
                saved += routes * (std::int64_t{approach.distance(at)} - way(at, target.at).length);
            }
        }
        return saved > 0;
    }

    /// A pair keeps its level in `before` if it can.
    UnicastRouting routing(const LidMap& lids, const Lanes& before) const {
        const Fabric& fabric = terrain_.fabric;
        UnicastRouting result{
            .tables = {size_, lids.highest()},
            .rank = ranks_.front(),
            .path_selection = select_by_separation(fabric, terrain_.hierarchy.host_switches),
            .uses_lateral_links = true,
            .lanes = lanes_by_level(),
            .further_ranks = {ranks_.begin() + 1, ranks_.end()}};
        std::vector<std::span<const LinkIndex>> steps(size_);
        for (SwitchIndex target = 0; target < size_; ++target) {
            for (SwitchIndex at = 0; at < size_; ++at) {
                if (at != target)
                    steps[at] = graph_.links(graph_.neighbours(at)[way(at, target).step]);
                if (at > target) continue;
                const unsigned lanes = way(at, target).lanes & way(target, at).lanes;
                const unsigned old = kind_of_level(before.level(at, target));
                result.lanes.levels.push_back(
                    path_level((lanes >> old & 1) != 0 ? old : std::countr_zero(lanes)));
            }
            fill_columns(fabric, lids, steps, target, result.tables);
        }
        result.strain = strain_of(terrain_, count_any_loads(result.tables));
        return result;
    }

private:
    using Pair = std::pair<SwitchIndex, SwitchIndex>;

    /// On the cables to one neighbour.
    struct Load {
        float slowness = 0;
        float routes = 0;
        float history = 0;  ///< The mean of the earlier attempts' routes.
    };

    struct Offer {
        Way way;
        float price = 0;
    };

    std::size_t index_of(SwitchIndex from, SwitchIndex target) const {
        return std::size_t{target} * size_ + from;
    }
    const Way& way(SwitchIndex from, SwitchIndex target) const {
        return ways_[index_of(from, target)];
    }
    SwitchIndex next(SwitchIndex from, std::size_t step) const {
        return graph_.neighbours(from)[step].peer;
    }

    Way extended(SwitchIndex from, std::size_t step, SwitchIndex target) const {
        const Way& rest = way(next(from, step), target);
        const LaneSet up = upward_[from][step];
        const auto descents = static_cast<LaneSet>(rest.descents & ~up);
        return {static_cast<std::uint16_t>(rest.length + 1), static_cast<std::uint8_t>(step),
                static_cast<LaneSet>((rest.lanes & up) | descents), descents};
    }

    void bind(SwitchIndex from, SwitchIndex target, Port port, Bond bond) {
        const auto links = terrain_.fabric.links_of(from);
        const auto bundles = graph_.neighbours(from);
        if (from == target || number(port) >= links.size()) return;
        const auto found =
            std::ranges::find(bundles, links[number(port)].peer_switch, &Bundle::peer);
        if (found == bundles.end()) return;
        bonds_[index_of(from, target)] = bond;
        bound_steps_[index_of(from, target)] = static_cast<std::uint8_t>(found - bundles.begin());
    }

    void pin(SwitchIndex from, SwitchIndex target) {
        for (SwitchIndex at = from; at != target && bonds_[index_of(at, target)] != Bond::Pinned;
             at = next(at, bound_steps_[index_of(at, target)]))
            bind(at, target, terrain_.paths.some_ports(target)[at], Bond::Pinned);
    }

    void keep_settled_ways() {
        for (std::size_t index = 0; index < ways_.size(); ++index) {
            if (bonds_[index] == Bond::Pinned) continue;
            bonds_[index] =
                ways_[index].lanes != 0 && ways_[index].length > 0 ? Bond::Inherited : Bond::Free;
            bound_steps_[index] = ways_[index].step;
        }
    }

    void rescue(SwitchIndex one, SwitchIndex other) {
        bool freed = false;
        for (const auto& [from, target] : {Pair(one, other), Pair(other, one)}) {
            if (bonds_[index_of(from, target)] != Bond::Inherited || way(from, target).lanes == 0)
                continue;
            bonds_[index_of(from, target)] = Bond::Free;
            freed = true;
        }
        if (freed) return;
        pin(one, other);
        pin(other, one);
    }

    /// Returns the pairs that are left with no lane.
    std::vector<Pair> settle_all() {
        begin_attempt();
        std::vector<Pair> open;
        // By difference, so that pairs in a row have no switch in common.
        for (SwitchIndex gap = 1; gap < size_; ++gap) {
            for (SwitchIndex one = 0; one + gap < size_; ++one) open.emplace_back(one, one + gap);
        }
        for (unsigned length = 1; length <= longest_ + 1 && !open.empty(); ++length)
            std::erase_if(open,
                          [&](Pair pair) { return settle_pair(pair.first, pair.second, length); });
        return open;
    }

    void begin_attempt() {
        for (auto& bundles : loads_) {
            for (Load& load : bundles)
                load.history += (std::exchange(load.routes, 0) - load.history) /
                                static_cast<float>(std::max(attempts_, 1));
        }
        ++attempts_;
        longest_ = 0;
        ways_.assign(bonds_.size(), {});
        const auto all = static_cast<LaneSet>((1U << ranks_.size()) - 1);
        for (SwitchIndex target = 0; target < size_; ++target) {
            ways_[index_of(target, target)] = {.lanes = all, .descents = all};
            for (std::vector<SwitchIndex> pending{target}; !pending.empty();) {
                const SwitchIndex reached = pending.back();
                pending.pop_back();
                for (const Bundle& bundle : graph_.neighbours(reached)) {
                    const std::size_t index = index_of(bundle.peer, target);
                    if (bonds_[index] == Bond::Free ||
                        next(bundle.peer, bound_steps_[index]) != reached)
                        continue;
                    const Way bound = extended(bundle.peer, bound_steps_[index], target);
                    if (bound.lanes != 0) settle(pending.emplace_back(bundle.peer), target, bound);
                }
            }
        }
    }

    bool settle_pair(SwitchIndex one, SwitchIndex other, unsigned longest) {
        if (!find_offers(one, other, longest, offers_[0]) ||
            !find_offers(other, one, longest, offers_[1]))
            return false;
        std::pair<unsigned, float> least{no_index, 0};
        std::pair<Way, Way> best;
        for (const Offer& there : offers_[0]) {
            for (const Offer& back : offers_[1]) {
                const std::pair<unsigned, float> cost(there.way.length + back.way.length,
                                                      there.price + back.price);
                if ((there.way.lanes & back.way.lanes) == 0 || cost >= least) continue;
                least = cost;
                best = {there.way, back.way};
            }
        }
        if (least.first == no_index) return false;
        if (way(one, other).lanes == 0) settle(one, other, best.first);
        if (way(other, one).lanes == 0) settle(other, one, best.second);
        return true;
    }

    bool find_offers(SwitchIndex from, SwitchIndex target, unsigned longest,
                     std::vector<Offer>& offers) const {
        offers.clear();
        if (way(from, target).lanes != 0) {
            offers.push_back({way(from, target)});
            return true;
        }
        for (std::size_t step = 0; step < upward_[from].size(); ++step) {
            const Way offered = extended(from, step, target);
            if (offered.lanes != 0 && offered.length <= longest)
                offers.push_back({offered, price(from, step, target)});
        }
        return !offers.empty();
    }

    float price(SwitchIndex from, std::size_t step, SwitchIndex target) const {
        float sum = 0;
        for (SwitchIndex at = from; at != target;
             at = next(at, step), step = way(at, target).step) {
            const Load& load = loads_[at][step];
            const float strain = (load.routes + load.history + 1) * load.slowness;
            sum += strain * strain * strain;
        }
        return sum;
    }

    void settle(SwitchIndex from, SwitchIndex target, Way chosen) {
        ways_[index_of(from, target)] = chosen;
        longest_ = std::max<unsigned>(longest_, chosen.length);
        // Switches count for a little, so that hosts that are yet to come find balanced routes.
        const auto weight = [&](SwitchIndex at) {
            return static_cast<float>(terrain_.fabric.hosts_on(at)) + 0.125F;
        };
        const float routes = weight(from) * weight(target);
        for (SwitchIndex at = from; at != target; at = next(at, way(at, target).step))
            loads_[at][way(at, target).step].routes += routes;
    }

    Loads count_any_loads(const UnicastTables& tables) const {
        Loads loads(terrain_.fabric.link_count());
        std::vector<std::int32_t> flow(size_);
        for (const Target& target : terrain_.targets) {
            std::vector<SwitchIndex> upstream;
            for (SwitchIndex at = 0; at < size_; ++at) {
                if (at != target.at) upstream.push_back(at);
            }
            std::ranges::sort(upstream, {},
                              [&](SwitchIndex at) { return way(at, target.at).length; });
            for (const Lid lid : target.base_lids)
                add_loads(terrain_, upstream, tables.column(lid), flow, loads);
        }
        return loads;
    }

    /// Cables are of class 1, and carry each level on its lane.
    Lanes lanes_by_level() const {
        Lanes lanes{.count = static_cast<unsigned>(ranks_.size()),
                    .maps = {2, std::vector<LaneMap>(2)}};
        for (const Link& link : terrain_.fabric.links())
            lanes.port_class.push_back(link.leads_to_switch() ? 1 : 0);
        for (unsigned lane = 1; lane < lanes.count; ++lane)
            lanes.maps[0][1][path_level(lane)] = lanes.maps[1][1][path_level(lane)] =
                static_cast<Lane>(lane);
        return lanes;
    }

    const Terrain& terrain_;
    const SwitchGraph& graph_;
    SwitchIndex size_;
    std::vector<Ranks> ranks_;  ///< By lane.

    // By target, then switch.
    std::vector<Way> ways_;
    std::vector<Bond> bonds_;
    std::vector<std::uint8_t> bound_steps_;

    // By switch, then neighbour.
    std::vector<std::vector<Load>> loads_;
    std::vector<std::vector<LaneSet>> upward_;  ///< The lanes in which that step is up.

    std::array<std::vector<Offer>, 2> offers_;
    unsigned longest_ = 0;
    int attempts_ = 0;
};

UnicastRouting repair_layers(const Fabric& fabric, const LidMap& lids, const Memory& memory,
                             bool ignore_speeds, const Workers& workers) {
    const Overlay installed(memory.installed, fabric);
    const Overlay chart =
        installed.change().better() ? Overlay(memory.planned(), fabric) : installed;
    const SwitchGraph graph(fabric);
    Hierarchy hierarchy = peeled_hierarchy(fabric, graph);
    hierarchy.rank = mend_ranks(graph, chart.ranks(), hierarchy.depth).front();
    std::vector<Ranks> ranks{hierarchy.rank};
    for (unsigned lane = 1; lane < memory.lanes.count; ++lane) {
        const Ranks old = chart.ranks(lane);
        Ranks order = inverse_permutation(hierarchy.rank);
        std::ranges::stable_sort(order, {}, [&](SwitchIndex at) { return old[at]; });
        ranks.push_back(inverse_permutation(order));
    }
    const Terrain terrain(fabric, lids, graph, std::move(hierarchy), ignore_speeds, workers);
    Layering layering(terrain, std::move(ranks));
    layering.inherit(chart);
    layering.solve(1);
    return layering.routing(lids, lanes_on(fabric, memory.lanes));
}

}  // namespace

std::optional<UnicastRouting> route_in_layers(const Terrain& terrain, const LidMap& lids,
                                              unsigned lanes) {
    std::vector<Ranks> ranks{terrain.hierarchy.rank};
    for (unsigned lane = 1; lane < lanes; ++lane) ranks.push_back(peel_ranks(terrain.graph, lane));
    Layering layering(terrain, std::move(ranks));
    layering.solve(terrain.graph.switch_count() <= most_switches_balanced_again ? balancing_attempts
                                                                                : 1);
    return layering.shortens_paths() ? std::optional(layering.routing(lids, {})) : std::nullopt;
}

Repairs repairs_of_layers(const Fabric& fabric, const LidMap& lids, const Memory& memory,
                          bool ignore_speeds, const Workers& workers) {
    return {.cautious = [&, ignore_speeds, workers] {
        return repair_layers(fabric, lids, memory, ignore_speeds, workers);
    }};
}

}  // namespace ibweave
