#pragma once

#include "plan/prover.hpp"

namespace ibweave {

struct Adoption {
    std::shared_ptr<const UnicastState> state;  ///< One that may have led to the read LFTs.
    StoredTrees trees;
    Candidate kept;  ///< The repair from there.
};

/// Nothing unless the LFTs that were read are worth keeping. `proposed` is what would be installed
/// otherwise.
std::optional<Adoption> adopt_read_lfts(const Prover& prover, const ReadTables& read,
                                        const Candidate& proposed);

}  // namespace ibweave
