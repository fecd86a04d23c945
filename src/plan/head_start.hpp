#pragma once

#include "plan/past.hpp"
#include "plan/preparation.hpp"
#include "plan/prover.hpp"

namespace ibweave {

/// What an earlier sweep has done for this one.
struct HeadStart {
    const ProvenLfts* last = nullptr;  ///< The state's own, if nothing but the jobs has changed.
    std::unique_ptr<Preparation> preparation;
    std::vector<LinkIndex> lost;  ///< The links that the prepared repair is to do without.
};

HeadStart head_start_for(const Past& past, const Scene& scene,
                         std::unique_ptr<Preparation> prepared);

/// Nothing unless the head start has a repair by that engine, which is then used up.
std::optional<Candidate> run_prepared_repair(const Prover& prover, const Engine& engine,
                                             HeadStart& head_start);

/// The head start's `last` LFTs, with the routes for the jobs that run now.
std::optional<Candidate> prove_last_again(const Prover& prover, const HeadStart& head_start);

}  // namespace ibweave
