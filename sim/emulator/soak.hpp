#pragma once

#include <cstdint>
#include <vector>

#include "emulator/world.hpp"

namespace ibweave {

/// `count` random events, one to a moment, and then a moment in which every part returns. The more
/// parts are out, the likelier a repair, so that about a dozen are out at a time.
std::vector<Moment> random_history(World world, std::size_t count, std::uint64_t seed);

}  // namespace ibweave
