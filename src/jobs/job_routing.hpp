#pragma once

#include <set>

#include "demand/jobs.hpp"
#include "jobs/job_balancer.hpp"

namespace ibweave {

/// What a search needs to know of the engine's routing, and hands on to the next. Either is null
/// until it has been needed.
struct Groundwork {
    std::shared_ptr<const UpDownPaths> paths;
    std::shared_ptr<const TwinRails> twins;
};

/// What the jobs' routes are laid over.
struct JobGround {
    const Request& request;
    const UnicastRouting& own;  ///< The engine's.
    const KnownTraffic& traffic;
    const PathSelection* steering = nullptr;  ///< Null if hosts send to base LIDs.
    Groundwork groundwork;
};

/// What earlier sweeps have done for the jobs.
struct PlacedJobs {
    const Lfts& lfts;  ///< For the same switches.
    const std::set<JobId>& ids;
    std::optional<CablingChange> change;  ///< Nothing if they lie over the same routing.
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
    Groundwork groundwork;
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

/// The `installed` LFTs of this ground with the routes of all jobs chosen again, if that gains
/// enough. A `draft`, which may be null, is such a result for other jobs. It makes the search
/// short.
std::optional<BalancedJobs> improve_job_routes(const JobGround& ground, const Lfts& installed,
                                               const PlacedJobs* draft);

}  // namespace ibweave
