#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "emulator/emulator.hpp"

namespace ibweave {

struct Consequence {
    Event failure;
    Step step;
};

/// Takes the failures tried so far, and their total. Calls do not overlap.
using Progress = std::function<void(std::size_t, std::size_t)>;

/// Repairs the routing in `previous` for the loss of each switch and each cable between switches.
/// The worst come first: by hosts cut off, and then by the load on the busiest link.
std::vector<Consequence> rank_failures(const Fabric& fabric, const Settings& settings,
                                       std::optional<Guid> sm, const PreviousRun& previous,
                                       const Progress& progress);

}  // namespace ibweave
