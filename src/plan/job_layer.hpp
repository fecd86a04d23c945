// The routes for jobs and storage, which are laid over an engine's.

#pragma once

#include "plan/prover.hpp"

namespace ibweave {

/// Routes for the jobs of one sweep that were found beside it, for the next sweep to install.
struct ReadyJobRoutes {
    SharedRouting own;  ///< They hold only over these.
    Lfts lfts;
    std::set<JobId> ids;
    std::optional<double> gain;  ///< Nothing unless running jobs move.
};

/// Completes `layers`, which has only the engine's.
void add_job_layer(const Prover& prover, const Engine& engine, Unproven& layers);

/// The first routes of the jobs that the sweep has left, or if it has left none, better routes for
/// all. Null if none gain enough. It takes seconds, and throws Cancelled once it is told to stop.
/// A `draft`, which is an improvement that came too late for its own sweep, makes it much shorter.
std::shared_ptr<const ReadyJobRoutes> find_job_routes(const Sweep& sweep, const Workers& workers,
                                                      const ReadyJobRoutes* draft = nullptr);

}  // namespace ibweave
