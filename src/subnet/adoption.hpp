#pragma once

#include "subnet/engine_chain.hpp"

namespace ibweave {

struct Adoption {
    RoutingState state;  ///< One that may have led to the LFTs in the switches.
    Candidate kept;      ///< The repair from there.
};

/// Nothing unless the held LFTs are worth keeping. `proposed` is what would be installed otherwise,
/// and `start` is what it came from.
std::optional<Adoption> adopt_held_lfts(const EngineChain::Start& start, const Request& request,
                                        const Settings& settings, const Engines& engines,
                                        const Candidate& proposed);

}  // namespace ibweave
