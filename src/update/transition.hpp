#pragma once

#include <cstdint>
#include <string>

#include "update/rewrites.hpp"
#include "verify/transition_graph.hpp"

namespace ibweave {

/// What it takes to go from the tables before a sweep to those after it.
struct Transition {
    bool repaired = false;  ///< Or else routed afresh.
    Rewrites rewrites;
    std::uint64_t masks = 0;  ///< Multicast port masks that change.
    TransitionSafety safety = TransitionSafety::Safe;
    std::uint64_t sls = 0;  ///< Pairs of switches whose paths get another SL.
    std::string loop;       ///< If it is unsafe: the links that could wait for each other.
};

/// One line each, for a report or a log.
std::string describe_rewrites(const Transition& transition);
std::string describe_safety(const Transition& transition);

}  // namespace ibweave
