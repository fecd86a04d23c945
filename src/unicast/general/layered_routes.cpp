// Shorter paths on several VLs.
//
// Idea. Each VL has its own order of the switches, and carries only paths that never turn from
// down to up in it. A connection has one SL, so the paths of a pair of switches must fit
// one VL in both directions. Pairs are settled in rounds, the nearest first: each end steps to a
// neighbour that is settled already, the shortest and then the cheapest two that have a VL in
// common.
//
// A pair can be left with no such steps. It is then pinned to its one-VL paths, and the ways that
// this upsets are settled again. If that goes on too long, every pair is pinned. So VLs cannot
// run out.
//
// A repair starts with the old paths that are still whole, and gives one up before it pins a pair.
//
// Invariant. A settled way leads only over settled ways, and knows all VLs that it fits.
//
// Cost. For each attempt, a look at the neighbours of both ends of each pair in a few rounds.
// Memory for each pair of switches.

#include "unicast/general/layered_routes.hpp"

#include <algorithm>
#include <bit>

#include "metrics/balance.hpp"
#include "support/sequences.hpp"
#include "tables/path_selection.hpp"
#include "topology/updown/peeling.hpp"
#include "topology/updown/rank_repair.hpp"
#include "unicast/balance/loads.hpp"
#include "unicast/switch_routes.hpp"

namespace ibweave {

namespace {

constexpr int most_attempts = 64;
constexpr int balancing_attempts = 3;
constexpr SwitchIndex most_switches_balanced_again = 1024;

using VlSet = std::uint8_t;

/// From one switch to one target.
struct Way {
    std::uint16_t length = 0;
    std::uint8_t step = 0;  ///< Among the switch's neighbours.
    VlSet vls = 0;          ///< Those it fits; none while it is unsettled.
    VlSet descents = 0;     ///< Those in which it only goes down.
};

enum class Binding : std::uint8_t { Free, Inherited, Pinned };

class Layering {
public:
    Layering(const UpDownContext& updown, std::vector<Ranks> ranks)
        : updown_(updown),
          graph_(updown.graph),
          size_(graph_.switch_count()),
          ranks_(std::move(ranks)),
          bindings_(std::size_t{size_} * size_),
          bound_steps_(bindings_.size()),
          loads_(size_),
          upward_(size_) {
        for (SwitchIndex at = 0; at < size_; ++at) {
            for (const Bundle& bundle : graph_.neighbours(at)) {
                Load& load = loads_[at].emplace_back();
                for (const LinkIndex link : graph_.links(bundle))
                    load.slowness = std::max(
                        load.slowness, updown.slowness[link] / static_cast<float>(bundle.count));
                VlSet& vls = upward_[at].emplace_back();
                for (std::size_t vl = 0; vl < ranks_.size(); ++vl) {
                    if (ranks_[vl][bundle.peer] < ranks_[vl][at])
                        vls |= static_cast<VlSet>(1U << vl);
                }
            }
        }
    }

    /// Takes the steps to each switch's own LID from `snapshot`.
    void inherit(const SnapshotView& snapshot) {
        std::vector<Port> column(size_);
        for (SwitchIndex target = 0; target < size_; ++target) {
            snapshot.read(updown_.fabric.management_endpoint(target), 0, column);
            for (SwitchIndex at = 0; at < size_; ++at)
                bind(at, target, column[at], Binding::Inherited);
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
        for (const Target& target : updown_.targets) {
            const AllowedSteps allowed = updown_.paths.allowed(target.at);
            for (const SwitchIndex at : updown_.hierarchy.host_switches) {
                const std::int64_t routes =
                    std::ssize(target.base_lids) * updown_.fabric.hosts_on(at);
                saved += routes * (std::int64_t{allowed.distance(at)} - way(at, target.at).length);
            }
        }
        return saved > 0;
    }

    /// A pair keeps its SL in `before` if it can.
    UnicastRouting routing(const LoadModel& model, const VlAssignment& before) const {
        const Fabric& fabric = updown_.fabric;
        UnicastRouting result{
            .lfts = {size_, model.lids.highest()},
            .rank = ranks_.front(),
            .path_selection = select_by_separation(fabric, updown_.hierarchy.host_switches),
            .uses_lateral_links = true,
            .vls = vls_by_sl(),
            .further_ranks = {ranks_.begin() + 1, ranks_.end()}};
        std::vector<std::span<const LinkIndex>> steps(size_);
        for (SwitchIndex target = 0; target < size_; ++target) {
            for (SwitchIndex at = 0; at < size_; ++at) {
                if (at != target)
                    steps[at] = graph_.links(graph_.neighbours(at)[way(at, target).step]);
                if (at > target) continue;
                const unsigned vls = way(at, target).vls & way(target, at).vls;
                const unsigned old = kind_of_sl(before.sl(at, target));
                result.vls.sls.push_back(
                    path_sl((vls >> old & 1) != 0 ? old : std::countr_zero(vls)));
            }
            fill_columns(fabric, model.lids, steps, target, result.lfts);
        }
        result.load = {measure_peak_load(model, result.lfts), load_floor(updown_)};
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
        const VlSet up = upward_[from][step];
        const auto descents = static_cast<VlSet>(rest.descents & ~up);
        return {static_cast<std::uint16_t>(rest.length + 1), static_cast<std::uint8_t>(step),
                static_cast<VlSet>((rest.vls & up) | descents), descents};
    }

    void bind(SwitchIndex from, SwitchIndex target, Port port, Binding binding) {
        const auto bundles = graph_.neighbours(from);
        if (from == target) return;
        const auto found = std::ranges::find(
            bundles, updown_.fabric.link_at(from, port).peer_switch, &Bundle::peer);
        if (found == bundles.end()) return;
        bindings_[index_of(from, target)] = binding;
        bound_steps_[index_of(from, target)] = static_cast<std::uint8_t>(found - bundles.begin());
    }

    void pin(SwitchIndex from, SwitchIndex target) {
        for (SwitchIndex at = from;
             at != target && bindings_[index_of(at, target)] != Binding::Pinned;
             at = next(at, bound_steps_[index_of(at, target)]))
            bind(at, target, updown_.paths.some_ports(target)[at], Binding::Pinned);
    }

    void keep_settled_ways() {
        for (std::size_t index = 0; index < ways_.size(); ++index) {
            if (bindings_[index] == Binding::Pinned) continue;
            bindings_[index] = ways_[index].vls != 0 && ways_[index].length > 0 ? Binding::Inherited
                                                                                : Binding::Free;
            bound_steps_[index] = ways_[index].step;
        }
    }

    void rescue(SwitchIndex one, SwitchIndex other) {
        bool freed = false;
        for (const auto& [from, target] : {Pair(one, other), Pair(other, one)}) {
            if (bindings_[index_of(from, target)] != Binding::Inherited ||
                way(from, target).vls == 0)
                continue;
            bindings_[index_of(from, target)] = Binding::Free;
            freed = true;
        }
        if (freed) return;
        pin(one, other);
        pin(other, one);
    }

    /// Returns the pairs that are left with no VL.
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
        ways_.assign(bindings_.size(), {});
        const auto all = static_cast<VlSet>((1U << ranks_.size()) - 1);
        for (SwitchIndex target = 0; target < size_; ++target) {
            ways_[index_of(target, target)] = {.vls = all, .descents = all};
            for (std::vector<SwitchIndex> pending{target}; !pending.empty();) {
                const SwitchIndex reached = pending.back();
                pending.pop_back();
                for (const Bundle& bundle : graph_.neighbours(reached)) {
                    const std::size_t index = index_of(bundle.peer, target);
                    if (bindings_[index] == Binding::Free ||
                        next(bundle.peer, bound_steps_[index]) != reached)
                        continue;
                    const Way bound = extended(bundle.peer, bound_steps_[index], target);
                    if (bound.vls != 0) settle(pending.emplace_back(bundle.peer), target, bound);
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
                if ((there.way.vls & back.way.vls) == 0 || cost >= least) continue;
                least = cost;
                best = {there.way, back.way};
            }
        }
        if (least.first == no_index) return false;
        if (way(one, other).vls == 0) settle(one, other, best.first);
        if (way(other, one).vls == 0) settle(other, one, best.second);
        return true;
    }

    bool find_offers(SwitchIndex from, SwitchIndex target, unsigned longest,
                     std::vector<Offer>& offers) const {
        offers.clear();
        if (way(from, target).vls != 0) {
            offers.push_back({way(from, target)});
            return true;
        }
        for (std::size_t step = 0; step < upward_[from].size(); ++step) {
            const Way offered = extended(from, step, target);
            if (offered.vls != 0 && offered.length <= longest)
                offers.push_back({offered, price(from, step, target)});
        }
        return !offers.empty();
    }

    float price(SwitchIndex from, std::size_t step, SwitchIndex target) const {
        float sum = 0;
        for (SwitchIndex at = from; at != target;
             at = next(at, step), step = way(at, target).step) {
            const Load& load = loads_[at][step];
            const float weighted = (load.routes + load.history + 1) * load.slowness;
            sum += weighted * weighted * weighted;
        }
        return sum;
    }

    void settle(SwitchIndex from, SwitchIndex target, Way chosen) {
        ways_[index_of(from, target)] = chosen;
        longest_ = std::max<unsigned>(longest_, chosen.length);
        // Switches count for a little, so that hosts that are yet to come find balanced routes.
        const auto weight = [&](SwitchIndex at) {
            return static_cast<float>(updown_.fabric.hosts_on(at)) + 0.125F;
        };
        const float routes = weight(from) * weight(target);
        for (SwitchIndex at = from; at != target; at = next(at, way(at, target).step))
            loads_[at][way(at, target).step].routes += routes;
    }

    /// Cables are of class 1, and carry each SL on its VL.
    VlAssignment vls_by_sl() const {
        VlAssignment vls{.count = static_cast<unsigned>(ranks_.size()),
                         .maps = {2, std::vector<Sl2VlTable>(2)}};
        for (const Link& link : updown_.fabric.links())
            vls.port_class.push_back(link.leads_to_switch() ? 1 : 0);
        for (unsigned vl = 1; vl < vls.count; ++vl)
            vls.maps[0][1][path_sl(vl)] = vls.maps[1][1][path_sl(vl)] = static_cast<Vl>(vl);
        return vls;
    }

    const UpDownContext& updown_;
    const SwitchGraph& graph_;
    SwitchIndex size_;
    std::vector<Ranks> ranks_;  ///< By VL.

    // By target, then switch.
    std::vector<Way> ways_;
    std::vector<Binding> bindings_;
    std::vector<std::uint8_t> bound_steps_;

    // By switch, then neighbour.
    std::vector<std::vector<Load>> loads_;
    std::vector<std::vector<VlSet>> upward_;  ///< The VLs in which that step is up.

    std::array<std::vector<Offer>, 2> offers_;
    unsigned longest_ = 0;
    int attempts_ = 0;
};

}  // namespace

UnicastRouting repair_layers(const Request& request, const UnicastState& state,
                             const LftSnapshot& start) {
    const Fabric& fabric = request.fabric;
    const SnapshotView snapshot(start, fabric);
    const SwitchGraph& graph = request.topology.graph();
    Hierarchy hierarchy = request.topology.hierarchy(Order::Peeled, Links::All);
    hierarchy.rank = repair_ranks(graph, snapshot.ranks(), hierarchy.depth).front();
    std::vector<Ranks> ranks{hierarchy.rank};
    for (unsigned vl = 1; vl < state.vls.count; ++vl) {
        const Ranks old = snapshot.ranks(vl);
        Ranks order = inverse_permutation(hierarchy.rank);
        std::ranges::stable_sort(order, {}, [&](SwitchIndex at) { return old[at]; });
        ranks.push_back(inverse_permutation(order));
    }
    const UpDownContext updown(request, graph, std::move(hierarchy));
    Layering layering(updown, std::move(ranks));
    layering.inherit(snapshot);
    layering.solve(1);
    return layering.routing(request, vls_on(fabric, state.vls));
}

std::optional<UnicastRouting> route_in_layers(const UpDownContext& updown, const Request& request) {
    std::vector<Ranks> ranks{updown.hierarchy.rank};
    for (unsigned vl = 1; vl < request.vls; ++vl) ranks.push_back(peel_ranks(updown.graph, vl));
    Layering layering(updown, std::move(ranks));
    layering.solve(updown.graph.switch_count() <= most_switches_balanced_again ? balancing_attempts
                                                                               : 1);
    return layering.shortens_paths() ? std::optional(layering.routing(request, {})) : std::nullopt;
}

}  // namespace ibweave
