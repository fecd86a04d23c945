#pragma once

#include "subnet/engine_chain.hpp"

namespace ibweave {

struct Adoption {
    RoutingState state;  ///< One that may have led to the LFTs in the switches.
    Candidate kept;      ///< The repair from there.
};

/// Nothing unless the held LFTs are worth keeping. `proposed` is what would be installed otherwise,
/// and `known` is the state that it came from, if any.
std::optional<Adoption> adopt_held_lfts(const HeldLfts& held, const Request& request,
                                        const Settings& settings, const Engines& engines,
                                        const Candidate& proposed,
                                        const std::optional<RoutingState>& known);

}  // namespace ibweave
