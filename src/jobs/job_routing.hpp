#pragma once

#include <set>

#include "demand/jobs.hpp"
#include "jobs/legal_steps.hpp"

namespace ibweave {

/// What the jobs' routes are laid over.
struct JobGround {
    const Request& request;
    const UnicastRouting& own;  ///< The engine's.
    const KnownTraffic& traffic;
    bool steers_paths = false;                 ///< Hosts send to the LIDs that the engine selects.
    std::shared_ptr<const UpDownPaths> paths;  ///< Null, or those of earlier routes on this ground.

    const PathSelection* steering() const { return steers_paths ? &own.path_selection : nullptr; }
};

/// What earlier sweeps have done for the jobs.
struct PlacedJobs {
    const Lfts& lfts;  ///< For the same switches.
    const std::set<JobId>& ids;
    CablingChange change;
    bool may_be_anothers =
        false;  ///< They were read, and may hold routes for jobs that `ids` lacks.
};

/// How much may be done for the jobs that have no routes yet. Those that are left keep the
/// engine's.
enum class JobWork : std::uint8_t {
    None,      ///< Packets are being lost.
    Brief,     ///< The SA is waiting.
    Quick,     ///< Only those jobs are.
    Thorough,  ///< Nobody is, unless jobs are running.
};

/// What is kept beside the routes.
struct JobRecord {
    std::set<JobId> ids;  ///< The jobs that have been given theirs.
    bool are_some_left = false;
    std::shared_ptr<const UpDownPaths> paths;  ///< For the next job that starts.
};

struct JobRoutes {
    Lfts lfts;
    JobRecord record;
};

/// The engine's LFTs, with routes for storage and for the jobs. Those that are `placed`, which may
/// be null, keep each route that they can.
JobRoutes route_known_traffic(const JobGround& ground, const PlacedJobs* placed, JobWork work);

/// A move of running jobs can reorder their packets, so it has to be worth this much.
inline constexpr double least_gain_of_an_improvement = 1.05;

struct BetterJobRoutes {
    Lfts lfts;
    double gain;  ///< Of the jobs' mean pace, in the pattern that gains the most.
};

/// The `installed` LFTs of this ground with the routes of all jobs chosen again, if that gains
/// enough.
std::optional<BetterJobRoutes> improve_job_routes(const JobGround& ground, const Lfts& installed);

}  // namespace ibweave
