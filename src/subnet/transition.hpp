#pragma once

#include <cstdint>
#include <string>

#include "verify/mix.hpp"
#include "verify/rewrites.hpp"

namespace ibweave {

/// What it takes to go from the tables before a sweep to those after it.
struct Transition {
    bool repaired = false;  ///< Or else routed afresh.
    Rewrites rewrites;
    std::uint64_t masks = 0;  ///< Multicast port masks that change.
    MixSafety safety = MixSafety::Safe;
    std::uint64_t levels = 0;  ///< Pairs of switches whose paths get another service level.
    std::string loop;          ///< If the mix is unsafe: the links that could wait for each other.
};

/// One line each, for a report or a log.
std::string describe_rewrites(const Transition& transition);
std::string describe_mix(const Transition& transition);

}  // namespace ibweave
