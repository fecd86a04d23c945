#pragma once

#include "plan/prover.hpp"

namespace ibweave {

/// Whether there are switches that the state's home routes do not know.
bool has_grown(const Prover& prover);

/// Replaces `best` by the first of `repairs` that comes near the `fresh` LFTs, or else by those.
/// Nothing forces these moves, so none is made that would blank an entry.
void use_new_cables(const Prover& prover, std::span<const Repairs::Repair> repairs, Candidate fresh,
                    Candidate& best);

}  // namespace ibweave
