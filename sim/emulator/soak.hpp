#pragma once

#include <cstdint>
#include <vector>

#include "emulator/emulated_fabric.hpp"

namespace ibweave {

/// `count` random events, one to a batch, and then a batch in which every part returns. The more
/// parts are out, the likelier a repair, so that about a dozen are out at a time.
std::vector<EventBatch> random_history(EmulatedFabric emulated, std::size_t count,
                                       std::uint64_t seed);

}  // namespace ibweave
