#pragma once

#include "plan/past.hpp"
#include "plan/preparation.hpp"
#include "plan/prover.hpp"

namespace ibweave {

/// What an earlier sweep has done for this one.
struct HeadStart {
    const ProvenLfts* last = nullptr;  ///< The state's own, if nothing but the jobs has changed.
    const Preparation* preparation = nullptr;
    std::optional<CableLoss> loss;  ///< That the prepared repair is to do without.
};

/// Nothing unless `prepared`, which may be null, is for the past and can repair what has changed.
std::optional<CableLoss> prepared_loss(const Past& past, const Observation& observation,
                                       const Intent& intent, const Preparation* prepared);

HeadStart head_start_for(const Past& past, const Scene& scene, const Preparation* prepared,
                         std::optional<CableLoss> loss);

/// Nothing unless the head start has a repair by that engine, which is then used up.
std::optional<Candidate> run_prepared_repair(const Prover& prover, const Engine& engine,
                                             HeadStart& head_start);

/// The head start's `last` LFTs, with the routes for the jobs that run now.
std::optional<Candidate> prove_last_again(const Prover& prover, const HeadStart& head_start);

}  // namespace ibweave
