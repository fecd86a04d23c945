#include "demand/collectives.hpp"

#include <algorithm>
#include <bit>

namespace ibweave {

namespace {

/// A rank's height is its number of trailing zeros, and rank 0 is the root.
std::uint32_t parent_in_first_tree(std::uint32_t rank, std::uint32_t ranks) {
    const std::uint32_t span = 1U << std::countr_zero(rank);
    const bool is_left_child = (rank & 2 * span) == 0 && rank + span < ranks;
    return is_left_child ? rank + span : rank - span;
}

/// The rank that lies `distance` before this one, in a ring of its block.
std::uint32_t before(std::uint32_t rank, std::uint32_t distance, std::uint32_t block,
                     std::uint32_t ranks) {
    const std::uint32_t first = rank - rank % block;
    const std::uint32_t size = std::min(block, ranks - first);
    return first + (rank - first + size - distance % size) % size;
}

/// The sides of a grid that is as near to a cube as the ranks allow, the shortest first.
std::array<std::uint32_t, 3> sides_of_grid(std::uint32_t ranks) {
    std::array<std::uint32_t, 3> sides{1, 1, 1};
    for (std::uint32_t side = 2; side * side * side <= ranks; ++side)
        sides[0] = ranks % side == 0 ? side : sides[0];
    for (std::uint32_t side = 2; side * side <= ranks / sides[0]; ++side)
        sides[1] = ranks / sides[0] % side == 0 ? side : sides[1];
    sides[2] = ranks / sides[0] / sides[1];
    return sides;
}

}  // namespace

std::vector<LayoutSenders> senders_in_layouts(std::uint32_t ranks) {
    constexpr std::uint32_t experts = 8;
    constexpr std::uint32_t stages = 4;
    const bool has_stages = ranks >= 2 * stages && ranks % stages == 0;
    const std::uint32_t stage = has_stages ? ranks / stages : 1;
    const std::array<std::uint32_t, 3> sides = sides_of_grid(ranks);
    std::vector<LayoutSenders> all(ranks);
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        std::uint32_t* sender = all[rank].data();
        for (std::uint32_t distance = 1; distance < experts; ++distance)
            *sender++ = before(rank, distance, experts, ranks);
        std::uint32_t stride = 1;
        for (const std::uint32_t side : sides) {
            *sender++ = before(rank, stride, stride * side, ranks);
            *sender++ = before(rank, stride * (side - 1), stride * side, ranks);
            stride *= side;
        }
        *sender++ = before(rank, 1, stage, ranks);
        *sender++ = rank >= stage ? rank - stage : rank;
        *sender = rank + stage < ranks ? rank + stage : rank;
    }
    return all;
}

std::vector<std::vector<std::uint32_t>> neighbours_in_two_trees(std::uint32_t ranks) {
    std::vector<std::vector<std::uint32_t>> neighbours(ranks);
    const auto join = [&](std::uint32_t one, std::uint32_t other) {
        neighbours[one].push_back(other);
        neighbours[other].push_back(one);
    };
    const auto in_second_tree = [&](std::uint32_t rank) {
        return ranks % 2 == 0 ? ranks - 1 - rank : (rank + 1) % ranks;
    };
    for (std::uint32_t rank = 1; rank < ranks; ++rank) {
        const std::uint32_t parent = parent_in_first_tree(rank, ranks);
        join(rank, parent);
        join(in_second_tree(rank), in_second_tree(parent));
    }
    return neighbours;
}

XorSteps::XorSteps(std::uint32_t ranks)
    : count_(std::countr_zero(std::bit_floor(ranks))), resting_(ranks - std::bit_floor(ranks)) {}

}  // namespace ibweave
