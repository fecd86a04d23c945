// What a sweep is planned from, beside the epoch.

#pragma once

#include "drain/exclusion.hpp"
#include "plan/groups/multicast_router.hpp"
#include "plan/settings.hpp"
#include "update/installed_tables.hpp"

namespace ibweave {

/// A fabric and what is worked out about its cabling. Copies share both.
struct Survey {
    Survey(std::shared_ptr<const Fabric> known, Topology its_topology)
        : fabric(std::move(known)), topology(std::move(its_topology)) {}
    Survey(Fabric found, const Workers& workers, const Survey* earlier = nullptr)
        : fabric(std::make_shared<const Fabric>(std::move(found))),
          topology(earlier != nullptr ? earlier->topology.carried_to(*fabric)
                                      : Topology(*fabric, workers)) {}

    std::shared_ptr<const Fabric> fabric;
    Topology topology;
};

/// What is so.
struct Observation {
    Survey survey;
    LidMap lids;                       ///< Those that the ports really have.
    std::optional<ReadTables> tables;  ///< Without them, the switches hold the epoch's.
    PoorCables poor;
};

struct ReadyJobRoutes;

/// What is wanted.
struct Intent {
    Settings settings;
    std::vector<std::string> drains;  ///< The switches and cables that are to be free of traffic.
    CableEnds damped;                 ///< Cables to keep off, unless hosts need them.
    bool rebalance = false;
    std::stop_token stop;  ///< Once this is requested, planning throws Cancelled.

    /// The SA or a repair waits for the result, so jobs that need long are left for
    /// find_job_routes.
    bool is_awaited = false;
    std::shared_ptr<const ReadyJobRoutes> ready_job_routes;  ///< Null, or for the epoch's sweep.
};

/// The ways to route, best first. Tests put faulty ones in their place.
struct Algorithms {
    Engines engines = all_engines();
    std::vector<TreeBuilder> tree_builders = standard_tree_builders();
    StagePlanner plan_stages = plan_lft_stages;
};

}  // namespace ibweave
