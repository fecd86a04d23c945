#pragma once

#include "demand/jobs.hpp"
#include "drain/drain_request.hpp"
#include "drain/usable_fabric.hpp"
#include "plan/inputs.hpp"

namespace ibweave {

/// All that parts a scene from the one before: cables between switches that carried routes.
struct CableLoss {
    // Both ends of each, sorted.
    std::vector<LinkIndex> whole;
    std::vector<LinkIndex> usable;

    bool keeps_traffic = false;  ///< The jobs and the storage are as they were.
};

/// What one sweep has to route. Its members refer to each other, so it never moves.
struct Scene {
    Scene(const Observation& observation, const Intent& intent, DrainRequest asked);

    /// The same, from what `earlier` has worked out. The usable fabric must still be in one piece.
    Scene(const Observation& observation, const Intent& intent, const Scene& earlier,
          const CableLoss& loss);

    Scene(const Scene&) = delete;
    Scene& operator=(const Scene&) = delete;

    /// The LIDs, the drains and the parts to avoid are the same, and speeds count alike.
    bool has_the_terms_of(const Observation& observation, const Intent& intent) const;

    /// So are the cables and hosts, and no rebalance is asked for.
    bool stays_but_for_jobs(const Observation& observation, const Intent& intent) const;

    /// Nothing if anything else has changed that bears on the usable fabric or on its routes.
    std::optional<CableLoss> loss_in(const Observation& observation, const Intent& intent) const;

    /// Null unless hosts send to the LIDs that the engine's routing selects.
    const PathSelection* steering_by(const UnicastRouting& own) const {
        return settings.steer_paths ? &own.path_selection : nullptr;
    }

    Settings settings;
    bool is_awaited;
    std::shared_ptr<const ReadyJobRoutes> ready_job_routes;
    std::shared_ptr<const Fabric> fabric;
    LidMap lids;
    std::unique_ptr<const ReadTables> read;  ///< Null unless some switch is sick.
    PoorCables poor;
    DrainRequest drains;
    UsableFabric usable;

    // In the usable fabric.
    Request request;
    KnownTraffic traffic;
};

}  // namespace ibweave
