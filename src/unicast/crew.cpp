// Lets several movers work at once.
//
// Idea. Each mover has its own copy of the loads, and a part of the fabric far from the others'.
// After a few targets each, their changes are summed. Until then they can pick the same cheap link,
// but where there are many targets, a few of them change any link's load very little.
//
// Invariant. Between rounds, all copies equal the routes in the tables.
//
// Cost. Beside the moves, one pass over the loads for each mover and round.

#include "unicast/crew.hpp"

#include <algorithm>
#include <deque>

namespace ibweave {

namespace {

constexpr std::size_t most_hands = 4;
constexpr std::size_t rounds = 12;
constexpr std::size_t fewest_targets_for_a_hand = 64;

struct alignas(cache_line) Hand {
    Hand(const Terrain& terrain, UnicastTables& tables, Loads start)
        : loads(std::move(start)), mover(terrain, tables, loads) {}

    Loads loads;
    RouteMover mover;
};

void pool_changes(std::deque<Hand>& hands, Loads& loads) {
    for (Hand& hand : hands)
        std::ranges::transform(hand.loads, loads, hand.loads.begin(), std::minus{});
    for (const Hand& hand : hands)
        std::ranges::transform(loads, hand.loads, loads.begin(), std::plus{});
    for (Hand& hand : hands) hand.loads = loads;
}

}  // namespace

void move_side_by_side(const Terrain& terrain, UnicastTables& tables, Loads& loads, double ceiling,
                       const Workers& workers,
                       const std::function<void(RouteMover&, const Target&)>& move) {
    const std::size_t targets = terrain.targets.size();
    std::deque<Hand> hands;
    while (hands.size() <
           std::clamp<std::size_t>(targets / fewest_targets_for_a_hand, 1, most_hands))
        hands.emplace_back(terrain, tables, loads).mover.set_ceiling(ceiling);
    const std::size_t share = (targets + hands.size() - 1) / hands.size();
    const std::size_t stint = (share + rounds - 1) / rounds;
    for (std::size_t done = 0; done < share; done += stint) {
        workers.for_each(hands.size(), [&](std::size_t hand, unsigned) {
            const std::size_t end = std::min(targets, hand * share + std::min(share, done + stint));
            for (std::size_t position = hand * share + done; position < end; ++position)
                move(hands[hand].mover, terrain.targets[position]);
        });
        pool_changes(hands, loads);
    }
}

}  // namespace ibweave
