// Shortest legal paths between all switches.
//
// Idea. A table cannot see where a packet came from, so a switch that some neighbour enters
// downwards has to go on downwards, for all its traffic to that target. Two sweeps settle this.
// The first, from the last switch to the first, finds each one's distance by steps down alone. The
// second, from first to last, lets each switch also go up unless an earlier one has bound it to
// descend, and binds the later neighbours that it needs for its own shortest descents.
//
// Binding can be dear. A spine without a cable to the target may descend through a lifted leaf,
// whose hosts then lose all their ways up. Under Descents::Needed a sweep in between marks the
// switches that have such ways, and those are bound only by a switch that has no other step. Under
// Descents::SparingHosts, the descents are then found again without those of them that have hosts.
//
// Invariant. A bound switch has a descent; an unbound one is the first, which descends to all, or
// has an earlier neighbour, already settled. So every switch has a step.
//
// Cost. Three passes over the bundles for each tile of targets, which vector instructions handle
// side by side. Tiles are independent.

#include "topology/updown/up_down_paths.hpp"

#include <array>

#include "support/sequences.hpp"
#include "support/vectorised.hpp"

namespace ibweave {

namespace {

constexpr std::size_t tile_width = 32;
constexpr std::int16_t unreachable = 0x3FFF;
static_assert(most_switches < unreachable);

/// One value for each target of a tile. Flags are 0 or 1.
using PerTarget = std::array<std::int16_t, tile_width>;

constexpr PerTarget for_all_targets(std::int16_t value) {
    PerTarget values{};
    values.fill(value);
    return values;
}

struct Choice {
    PerTarget preference = for_all_targets(-1);
    PerTarget port{};

    void offer(const PerTarget& allowed, std::int16_t merit, std::int16_t through) {
        for (std::size_t target = 0; target < tile_width; ++target) {
            const std::int16_t offered = allowed[target] != 0 ? merit : std::int16_t{-1};
            const std::int16_t best = preference[target];
            const std::int16_t kept = port[target];
            port[target] = offered > best ? through : kept;
            preference[target] = offered > best ? offered : best;
        }
    }
};

class Tile {
public:
    struct State {
        PerTarget descent = for_all_targets(unreachable);
        PerTarget distance{};
        PerTarget bound{};
        PerTarget port{};
    };

    Tile(const Fabric& fabric, const SwitchGraph& graph, std::span<const std::uint32_t> rank,
         Descents descents)
        : fabric_(fabric),
          graph_(graph),
          rank_(rank),
          descents_(descents),
          order_(inverse_permutation(rank)) {}

    /// By switch.
    IBWEAVE_VECTORISED std::span<const State> solve(std::span<const SwitchIndex> targets) {
        states_.assign(rank_.size(), {});
        std::mt19937_64 random(targets.front());
        preference_ = order_;
        shuffle_repeatably(preference_, random);
        for (std::size_t place = 0; place < targets.size(); ++place) {
            states_[targets[place]].descent[place] = 0;
            states_[targets[place]].bound[place] = 1;
        }
        for (auto at = order_.rbegin(); at != order_.rend(); ++at) find_descent(*at);
        if (descents_ != Descents::All) mark_climbers();
        if (descents_ == Descents::SparingHosts) spare_hosts();
        for (const SwitchIndex at : order_) {
            find_distance(at);
            if (descents_ != Descents::Needed)
                choose_steps<Descents::All>(at, targets.front() / tile_width);
            else
                choose_steps<Descents::Needed>(at, targets.front() / tile_width);
        }
        return states_;
    }

private:
    bool is_up(SwitchIndex from, SwitchIndex to) const { return rank_[to] < rank_[from]; }

    static void shorten(PerTarget& best, const PerTarget& neighbour) {
#pragma omp simd
        for (std::size_t target = 0; target < tile_width; ++target) {
            const auto through = static_cast<std::int16_t>(neighbour[target] + 1);
            best[target] = through < best[target] ? through : best[target];
        }
    }

    void find_descent(SwitchIndex at) {
        PerTarget shortest = states_[at].descent;
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (!is_up(at, bundle.peer)) shorten(shortest, states_[bundle.peer].descent);
        }
        states_[at].descent = shortest;
    }

    void shorten_by_climbs(SwitchIndex at, PerTarget& shortest) const {
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (is_up(at, bundle.peer)) shorten(shortest, states_[bundle.peer].distance);
        }
    }

    /// By the distances that would hold if no switch were bound.
    void mark_climbers() {
        climbers_.resize(states_.size());
        for (const SwitchIndex at : order_) {
            State& state = states_[at];
            PerTarget climb = for_all_targets(unreachable);
            shorten_by_climbs(at, climb);
            for (std::size_t target = 0; target < tile_width; ++target) {
                climbers_[at][target] = climb[target] <= state.descent[target] ? 1 : 0;
                state.distance[target] = std::min(climb[target], state.descent[target]);
            }
        }
    }

    void spare_hosts() {
        PerTarget spares = for_all_targets(1);
        find_descents_round_hosts(spares);
        for (std::size_t target = 0; target < tile_width; ++target)
            spares[target] = states_[order_.front()].descent[target] < unreachable ? 1 : 0;
        find_descents_round_hosts(spares);
    }

    /// For the targets in `spares`, a climber with hosts shows no descent to the switches above.
    void find_descents_round_hosts(const PerTarget& spares) {
        own_descents_.resize(states_.size());
        for (auto at = order_.rbegin(); at != order_.rend(); ++at) {
            State& state = states_[*at];
            for (std::size_t target = 0; target < tile_width; ++target)
                state.descent[target] = state.bound[target] != 0 ? std::int16_t{0} : unreachable;
            find_descent(*at);
            own_descents_[*at] = state.descent;
            if (fabric_.hosts_on(*at) == 0) continue;
            for (std::size_t target = 0; target < tile_width; ++target) {
                if ((spares[target] & climbers_[*at][target]) != 0)
                    state.descent[target] = unreachable;
            }
        }
    }

    /// The targets to which `at` has a step that takes no way up from any switch.
    PerTarget harmless_steps(SwitchIndex at) const {
        const State& own = states_[at];
        constexpr PerTarget all = for_all_targets(1);
        PerTarget found{};
        for (const Bundle& bundle : graph_.neighbours(at)) {
            PerTarget steps = may_climb(own, states_[bundle.peer]);
            if (!is_up(at, bundle.peer)) {
                for (std::size_t target = 0; target < tile_width; ++target)
                    steps[target] = may_descend<Descents::Needed>(own, bundle.peer, all, target);
            }
            for (std::size_t target = 0; target < tile_width; ++target)
                found[target] = static_cast<std::int16_t>(found[target] | steps[target]);
        }
        return found;
    }

    void find_distance(SwitchIndex at) {
        State& state = states_[at];
        PerTarget shortest = own_descents_.empty() ? state.descent : own_descents_[at];
        shorten_by_climbs(at, shortest);
        for (std::size_t target = 0; target < tile_width; ++target) {
            const std::int16_t descent = state.descent[target];
            const std::int16_t any_way = shortest[target];
            state.distance[target] = state.bound[target] != 0 ? descent : any_way;
        }
    }

    /// The most preferred allowed step gives the port. Preferences vary from tile to tile, but not
    /// from switch to switch: routes that meet early are safer to repair.
    template <Descents Rule>
    void choose_steps(SwitchIndex at, std::size_t tile) {
        const State own = states_[at];
        const PerTarget spares = Rule == Descents::Needed ? harmless_steps(at) : PerTarget{};
        Choice choice;
        for (const Bundle& bundle : graph_.neighbours(at)) {
            const LinkIndex link =
                graph_.links(bundle)[bundle.count > 1 ? (tile + at) % bundle.count : 0];
            State& peer = states_[bundle.peer];
            choice.offer(is_up(at, bundle.peer) ? may_climb(own, peer)
                                                : bind_to_descend<Rule>(own, bundle.peer, spares),
                         static_cast<std::int16_t>(preference_[bundle.peer]),
                         static_cast<std::int16_t>(link - fabric_.link_index(at, management_port)));
        }
        states_[at].port = choice.port;
    }

    static PerTarget may_climb(const State& own, const State& peer) {
        PerTarget allowed;
        for (std::size_t target = 0; target < tile_width; ++target) {
            const auto through = static_cast<std::int16_t>(peer.distance[target] + 1);
            allowed[target] = static_cast<std::int16_t>((through == own.distance[target] ? 1 : 0) &
                                                        ~own.bound[target]);
        }
        return allowed;
    }

    /// For the targets in `spares`, a step that would cost `to` a way up is not allowed.
    template <Descents Rule>
    std::int16_t may_descend(const State& own, SwitchIndex to, const PerTarget& spares,
                             std::size_t target) const {
        const State& peer = states_[to];
        const auto through = static_cast<std::int16_t>(peer.descent[target] + 1);
        const std::int16_t is_shortest = through == own.distance[target] ? 1 : 0;
        if constexpr (Rule == Descents::All) return is_shortest;
        return static_cast<std::int16_t>(
            is_shortest & ~(spares[target] & climbers_[to][target] & ~peer.bound[target]));
    }

    /// For the targets to which the step down is allowed, which it returns.
    template <Descents Rule>
    PerTarget bind_to_descend(const State& own, SwitchIndex to, const PerTarget& spares) {
        State& peer = states_[to];
        PerTarget allowed;
        for (std::size_t target = 0; target < tile_width; ++target) {
            allowed[target] = may_descend<Rule>(own, to, spares, target);
            peer.bound[target] = static_cast<std::int16_t>(peer.bound[target] | allowed[target]);
        }
        return allowed;
    }

    const Fabric& fabric_;
    const SwitchGraph& graph_;
    std::span<const std::uint32_t> rank_;
    Descents descents_;
    std::vector<SwitchIndex> order_;
    std::vector<State> states_;
    std::vector<PerTarget> climbers_;        ///< By switch: a way up is as short as its descent.
    std::vector<PerTarget> own_descents_;    ///< By switch, if some are hidden from those above.
    std::vector<std::uint32_t> preference_;  ///< By switch.
};

void unpack(std::span<const Tile::State> states, std::size_t place, std::uint16_t* codes,
            Port* ports) {
    for (const Tile::State& state : states) {
        *codes++ = static_cast<std::uint16_t>(2 * state.distance[place] + state.bound[place]);
        *ports++ = static_cast<Port>(state.port[place]);
    }
}

}  // namespace

bool AllowedSteps::is_founded(SwitchIndex at, std::span<const Bundle> neighbours) const {
    const auto leads_on = [&](const Bundle& bundle) { return allows(at, bundle.peer); };
    const auto binds = [&](const Bundle& bundle) {
        return rank_[bundle.peer] < rank_[at] && allows(bundle.peer, at);
    };
    return std::ranges::any_of(neighbours, leads_on) &&
           (!must_descend(at) || std::ranges::any_of(neighbours, binds));
}

UpDownPaths::UpDownPaths(const Fabric& fabric, const SwitchGraph& graph,
                         std::span<const std::uint32_t> rank, const Workers& workers,
                         Descents descents)
    : rank_(rank.begin(), rank.end()), descents_(descents), codes_(rank.size()) {
    std::vector targets = indices(rank.size());
    solve(fabric, graph, targets, workers);
}

/// Under Descents::All, losing a cable shortens no path and binds no switch, so the allowed steps
/// stand if they do at the cable's ends. Under the other rules it can bind switches anywhere.
std::vector<SwitchIndex> UpDownPaths::lose_cables(const Fabric& fabric, const SwitchGraph& graph,
                                                  std::span<const SwitchIndex> cable_ends,
                                                  const Workers& workers) {
    const std::vector<const std::uint16_t*> earlier = codes_;
    std::vector<SwitchIndex> targets = indices(graph.switch_count());
    std::erase_if(targets, [&](SwitchIndex target) {
        // Each row is a cache miss, which can begin while the ones before are judged.
        constexpr SwitchIndex ahead = 8;
        for (const SwitchIndex at : cable_ends)
            __builtin_prefetch(codes_[std::min(target + ahead, graph.switch_count() - 1)] + at);
        return descents_ == Descents::All && std::ranges::all_of(cable_ends, [&](SwitchIndex at) {
                   return at == target || allowed(target).is_founded(at, graph.neighbours(at));
               });
    });
    if (!targets.empty()) solve(fabric, graph, targets, workers);
    std::erase_if(targets, [&](SwitchIndex target) {
        return std::equal(earlier[target], earlier[target] + rank_.size(), codes_[target]);
    });
    return targets;
}

void UpDownPaths::solve(const Fabric& fabric, const SwitchGraph& graph,
                        std::span<const SwitchIndex> targets, const Workers& workers) {
    const auto solved = std::make_shared<Solved>(row(targets.size()));
    solved_.push_back(solved);
    for (std::size_t place = 0; place < targets.size(); ++place)
        codes_[targets[place]] = &solved->codes[row(place)];
    std::vector<Tile> tiles(workers.count(), Tile(fabric, graph, rank_, descents_));
    workers.for_each_range(
        targets.size(), tile_width, [&](std::size_t first, std::size_t end, unsigned worker) {
            const std::span<const SwitchIndex> some = targets.subspan(first, end - first);
            const auto states = tiles[worker].solve(some);
            // The states of a band of switches stay in the nearest cache while each target takes
            // its part.
            constexpr std::size_t band = 64;
            for (std::size_t start = 0; start < states.size(); start += band) {
                const auto banded = states.subspan(start, std::min(band, states.size() - start));
                for (std::size_t place = 0; place < some.size(); ++place)
                    unpack(banded, place, &solved->codes[row(first + place) + start],
                           &solved->ports[row(first + place) + start]);
            }
        });
}

}  // namespace ibweave
