#pragma once

#include "plan/prover.hpp"

namespace ibweave {

using FreshRouter = std::function<std::optional<Candidate>()>;

/// Weighs an engine's repairs against each other: by balance, by the packets that the transition
/// loses, and by the entries that they change. `prepared` may be the first of them. `route_fresh`
/// gives the goal if cables are new. Nothing if no repair is sound.
std::optional<Candidate> choose_repair(const Prover& prover, const Engine& engine,
                                       std::optional<Candidate> prepared,
                                       const FreshRouter& route_fresh);

}  // namespace ibweave
