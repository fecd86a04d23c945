// Shortest legal paths between all switches.
//
// Idea. A table cannot see where a packet came from, so a switch that some neighbour enters
// downwards has to go on downwards, for all its traffic to that target. Two sweeps settle this.
// The first, from the last switch to the first, finds each one's distance by steps down alone. The
// second, from first to last, lets each switch also go up unless an earlier one has bound it to
// descend, and binds the later neighbours that it needs for its own shortest descents.
//
// Invariant. A bound switch has a descent; an unbound one is the first, which descends to all, or
// has an earlier neighbour, already settled. So every switch has a step.
//
// Cost. Three passes over the bundles for each tile of targets, which vector instructions handle
// side by side. Tiles are independent.

#include "topology/up_down_paths.hpp"

#include <algorithm>
#include <array>

#include "support/permutation.hpp"
#include "support/shuffle.hpp"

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

class Tile {
public:
    struct State {
        PerTarget descent = for_all_targets(unreachable);
        PerTarget distance{};
        PerTarget bound{};
        PerTarget port{};
    };

    Tile(const Fabric& fabric, const SwitchGraph& graph, std::span<const std::uint32_t> rank)
        : fabric_(fabric), graph_(graph), rank_(rank), order_(inverse_permutation(rank)) {}

    /// By switch, for the targets from `first` to before `end`.
    std::span<const State> solve(SwitchIndex first, SwitchIndex end) {
        states_.assign(rank_.size(), {});
        std::mt19937_64 random(first);
        preference_ = order_;
        shuffle_repeatably(preference_, random);
        for (SwitchIndex target = first; target < end; ++target) {
            states_[target].descent[target - first] = 0;
            states_[target].bound[target - first] = 1;
        }
        for (auto at = order_.rbegin(); at != order_.rend(); ++at) find_descent(*at);
        for (const SwitchIndex at : order_) {
            find_distance(at);
            choose_steps(at, first / tile_width);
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
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (!is_up(at, bundle.peer)) shorten(states_[at].descent, states_[bundle.peer].descent);
        }
    }

    void find_distance(SwitchIndex at) {
        State& state = states_[at];
        PerTarget shortest = state.descent;
        for (const Bundle& bundle : graph_.neighbours(at)) {
            if (is_up(at, bundle.peer)) shorten(shortest, states_[bundle.peer].distance);
        }
        for (std::size_t target = 0; target < tile_width; ++target) {
            const std::int16_t descent = state.descent[target];
            const std::int16_t any_way = shortest[target];
            state.distance[target] = state.bound[target] != 0 ? descent : any_way;
        }
    }

    /// The last allowed step gives the port. The order of the neighbours varies from tile to tile,
    /// but not from switch to switch: routes that meet early are safer to repair.
    void choose_steps(SwitchIndex at, std::size_t tile) {
        bundles_.assign(graph_.neighbours(at).begin(), graph_.neighbours(at).end());
        std::ranges::sort(bundles_, {},
                          [&](const Bundle& bundle) { return preference_[bundle.peer]; });
        for (const Bundle& bundle : bundles_) {
            const LinkIndex link =
                graph_.links(bundle)[bundle.count > 1 ? (tile + at) % bundle.count : 0];
            const auto port =
                static_cast<std::int16_t>(link - fabric_.link_index(at, management_port));
            if (is_up(at, bundle.peer)) {
                try_up(states_[at], states_[bundle.peer], port);
            } else {
                try_down(states_[at], states_[bundle.peer], port);
            }
        }
    }

    static void try_up(State& own, const State& peer, std::int16_t port) {
#pragma omp simd
        for (std::size_t target = 0; target < tile_width; ++target) {
            const auto through = static_cast<std::int16_t>(peer.distance[target] + 1);
            const std::int16_t kept = own.port[target];
            const std::int16_t if_free = through == own.distance[target] ? port : kept;
            own.port[target] = own.bound[target] == 0 ? if_free : kept;
        }
    }

    static void try_down(State& own, State& peer, std::int16_t port) {
#pragma omp simd
        for (std::size_t target = 0; target < tile_width; ++target) {
            const auto through = static_cast<std::int16_t>(peer.descent[target] + 1);
            const auto allowed = static_cast<std::int16_t>(through == own.distance[target]);
            const std::int16_t kept = own.port[target];
            own.port[target] = allowed != 0 ? port : kept;
            peer.bound[target] = static_cast<std::int16_t>(peer.bound[target] | allowed);
        }
    }

    const Fabric& fabric_;
    const SwitchGraph& graph_;
    std::span<const std::uint32_t> rank_;
    std::vector<SwitchIndex> order_;
    std::vector<State> states_;
    std::vector<std::uint32_t> preference_;  ///< By switch.
    std::vector<Bundle> bundles_;
};

}  // namespace

UpDownPaths::UpDownPaths(const Fabric& fabric, const SwitchGraph& graph,
                         std::span<const std::uint32_t> rank, const Workers& workers)
    : rank_(rank.begin(), rank.end()), codes_(rank.size() * rank.size()), ports_(codes_.size()) {
    const SwitchIndex count = graph.switch_count();
    std::vector<Tile> tiles(workers.count(), Tile(fabric, graph, rank));
    workers.for_each((count + tile_width - 1) / tile_width, [&](std::size_t tile, unsigned worker) {
        const auto first = static_cast<SwitchIndex>(tile * tile_width);
        const SwitchIndex end = std::min<SwitchIndex>(first + tile_width, count);
        const auto states = tiles[worker].solve(first, end);
        for (SwitchIndex target = first; target < end; ++target) {
            const std::size_t place = target - first;
            std::uint16_t* codes = &codes_[row(target)];
            Port* ports = &ports_[row(target)];
            for (const Tile::State& state : states) {
                *codes++ =
                    static_cast<std::uint16_t>(2 * state.distance[place] + state.bound[place]);
                *ports++ = static_cast<Port>(state.port[place]);
            }
        }
    });
}

}  // namespace ibweave
