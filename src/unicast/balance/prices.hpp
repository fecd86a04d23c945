// What it costs to lay routes on a link, in balancing and in repair alike.

#pragma once

#include <algorithm>
#include <cstdint>

namespace ibweave::prices {

/// A route moves only for a real gain, so that equal prices leave the main paths whole.
inline constexpr double inertia = 0.999;

/// Routes between the same two leaves hardly ever meet in a random permutation, and in a shift
/// about half the time. This is the mean of the two.
inline constexpr double chance_of_meeting_a_neighbour = 0.25;

/// Routes move in whole leaves, so cables cannot be loaded quite evenly.
inline constexpr double margin_above_even = 1.02;

/// For each of `routes` more routes. Only the `others`, to other destinations, can compete with
/// them in a permutation. They take the link's load `excess` above its ceiling.
inline double of_link(std::int32_t others, double slowness, double excess, std::int32_t routes) {
    constexpr double excess_weight = 1000;
    const double sharing = (others + routes / 2.0) * slowness;
    if (excess <= 0) return sharing;
    const double before = std::max(0.0, excess - routes * slowness);
    return sharing + excess_weight * (excess * excess - before * before) / routes;
}

}  // namespace ibweave::prices
