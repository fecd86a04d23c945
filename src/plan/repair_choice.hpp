#pragma once

#include "plan/prover.hpp"

namespace ibweave {

/// Weighs an engine's repairs against each other: by balance, by the packets that the transition
/// loses, and by the entries that they change. `prepared` may be the first of them. Nothing if no
/// repair is sound.
std::optional<Candidate> choose_repair(const Prover& prover, const Engine& engine,
                                       std::optional<Candidate> prepared);

}  // namespace ibweave
