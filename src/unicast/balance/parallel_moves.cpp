// Lets several movers work at once.
//
// Idea. Each mover has its own copy of the loads, and a part of the fabric far from the others'.
// After a few targets each, their changes are summed. Until then they can pick the same cheap link,
// but where there are many targets, a few of them change any link's load very little.
//
// Invariant. Between rounds, all copies equal the routes in the tables.
//
// Cost. Beside the moves, one pass over the loads for each mover and round.

#include "unicast/balance/parallel_moves.hpp"

#include <algorithm>
#include <deque>

namespace ibweave {

namespace {

constexpr std::size_t most_parts = 4;
constexpr std::size_t rounds = 12;
constexpr std::size_t fewest_targets_for_a_part = 64;

struct alignas(cache_line) Share {
    Share(const UpDownContext& updown, Lfts& lfts, Loads start)
        : loads(std::move(start)), mover(updown, lfts, loads) {}

    Loads loads;
    RouteMover mover;
};

void pool_changes(std::deque<Share>& parts, Loads& loads) {
    for (Share& part : parts)
        std::ranges::transform(part.loads, loads, part.loads.begin(), std::minus{});
    for (const Share& part : parts)
        std::ranges::transform(loads, part.loads, loads.begin(), std::plus{});
    for (Share& part : parts) part.loads = loads;
}

}  // namespace

void move_side_by_side(const UpDownContext& updown, Lfts& lfts, Loads& loads, double ceiling,
                       const Workers& workers,
                       const std::function<void(RouteMover&, const Target&)>& move) {
    const std::size_t targets = updown.targets.size();
    std::deque<Share> parts;
    while (parts.size() <
           std::clamp<std::size_t>(targets / fewest_targets_for_a_part, 1, most_parts))
        parts.emplace_back(updown, lfts, loads).mover.set_ceiling(ceiling);
    const std::size_t length = (targets + parts.size() - 1) / parts.size();
    const std::size_t stint = (length + rounds - 1) / rounds;
    for (std::size_t done = 0; done < length; done += stint) {
        workers.for_each(parts.size(), [&](std::size_t part, unsigned) {
            const std::size_t end =
                std::min(targets, part * length + std::min(length, done + stint));
            for (std::size_t position = part * length + done; position < end; ++position)
                move(parts[part].mover, updown.targets[position]);
        });
        pool_changes(parts, loads);
    }
}

}  // namespace ibweave
