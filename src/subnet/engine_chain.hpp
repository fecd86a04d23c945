#pragma once

#include <optional>
#include <span>

#include "drain/service_fabric.hpp"
#include "jobs/job_routing.hpp"
#include "subnet/settings.hpp"
#include "support/log.hpp"
#include "unicast/repair/prepared_repair.hpp"
#include "update/installed_tables.hpp"
#include "verify/verified_baseline.hpp"
#include "verify/verifier.hpp"

namespace ibweave {

/// Verified LFTs that could take the place of the installed ones.
struct Candidate {
    UnicastRouting routing;
    Proof proof;
    std::optional<Update> update;     ///< Nothing if no earlier tables are known.
    std::size_t trees_displaced = 0;  ///< Multicast trees whose home these ranks do not allow.
    const Engine* engine = nullptr;
    std::string reason;  ///< Why that engine.
    bool repaired = false;
    std::uint64_t disturbance_avoided = 0;  ///< Of the better LFTs that have to wait, if any do.

    /// `routing` is the engine's own. This is the same with the routes for jobs, if any matter.
    std::optional<UnicastRouting> with_jobs;
    std::shared_ptr<const UpDownPaths> paths_for_jobs;  ///< Kept for the next job that starts.

    /// If parts are out of service, those two and `proof` leave them out, and this has them.
    std::optional<UnicastRouting> extended;

    const UnicastRouting& in_service() const { return with_jobs ? *with_jobs : routing; }
    const UnicastRouting& for_switches() const { return extended ? *extended : in_service(); }
};

inline std::uint64_t entries_changed(const Candidate& candidate) {
    return candidate.update->transition.rewrites.entries;
}

/// What is worked out between sweeps, so that lost cables are soon routed around.
struct Preparation {
    /// Whether it is of use for this request. If so, `lost` is set.
    bool suits(const Request& request);

    const Engine* engine;
    VerifiedBaseline baseline;
    PreparedRepair repair;
    std::vector<LinkIndex> lost;
};

/// One sweep's search for LFTs. It tries the engines in turn, and takes the first whose result the
/// verifier passes. All that it is given must outlive it.
class EngineChain {
public:
    /// Each of these may be null.
    struct Start {
        const RoutingState* state;
        const HeldTables* held;        ///< Those of the whole fabric, if they were read.
        const ServiceFabric* service;  ///< That of the request, if parts are out of service.
        Preparation* preparation;      ///< It has to suit the request, and is used up.
        const KnownTraffic* traffic;   ///< In the request's fabric.
        const Candidate* last;         ///< The state's own, if nothing but the jobs has changed.
    };

    EngineChain(const Request& request, const Settings& settings, const Engines& engines, Log log,
                const Start& start = {});

    // Each of these throws RoutingError if no engine gives sound LFTs.
    Candidate route_afresh() { return announce(first_sound(false)); }

    /// An engine that cannot repair the installed LFTs routes afresh. Unless a cable is lost, LFTs
    /// that need no entry blanked go before all others.
    Candidate repair();

    /// Fresh LFTs, unless repaired ones are better.
    Candidate rebalance();

    /// Plans the candidate's stages, unless that is done. Returns the LFT entries that they blank,
    /// and the trees that they cut if those are to be kept.
    std::uint64_t plan_stages(Candidate& candidate);

    /// Null if no earlier tables are known.
    const InstalledTables* installed() const { return installed_ ? &*installed_ : nullptr; }

    /// Whether other cables are in service than before.
    bool recabled() const { return is_recabled_; }

    /// Whether a lost cable or the operator allows the last result to blank entries.
    bool is_forced() const { return is_forced_; }
    double verify_seconds() const { return verify_seconds_; }

private:
    Candidate first_sound(bool may_repair);
    Candidate announce(Candidate chosen) const;
    std::optional<Candidate> route_by(const Engine& engine);
    std::optional<Candidate> repair_by(const Engine& engine);
    std::optional<Candidate> try_repair_by(const Engine& engine);
    void stay_with_engine(Candidate& best, std::uint64_t disturbance);

    /// Nothing, and a line in the log, if the attempt throws or notes a fault.
    template <typename Attempt>
    std::optional<std::invoke_result_t<Attempt, Faults&>> unless_it_fails(const std::string& name,
                                                                          Attempt attempt);

    /// With a `basis`, only what differs from its baseline is looked at.
    std::optional<Candidate> prove(const std::string& name, const Repairs::Repair& build,
                                   const Preparation* basis = nullptr);
    Proof verify(const UnicastRouting& routing, const Revision* revision);
    std::optional<UnicastRouting> move_for_jobs(const UnicastRouting& routing,
                                                std::shared_ptr<const UpDownPaths>& paths);
    std::optional<Candidate> reuse_last();
    Faults extend(Candidate& candidate) const;
    const LidMap& all_lids() const {
        return service_ != nullptr ? service_->whole_lids() : request_.lids;
    }
    std::size_t count_displaced_trees(const UnicastRouting& routing) const;

    const Request& request_;
    Engines engines_;
    bool is_automatic_;
    bool skips_unsuited_;
    bool keeps_trees_;
    Log log_;
    const RoutingState* state_;
    const ServiceFabric* service_;
    Preparation* preparation_;
    const KnownTraffic* traffic_;
    const Candidate* last_;
    std::shared_ptr<const UpDownPaths> known_paths_;  ///< For the next attempt only.
    const Engine* engine_ = nullptr;                  ///< The one that is being tried.
    bool keeps_jobs_ = false;  ///< Those that have their routes are not moved.
    std::optional<InstalledTables> installed_;
    std::string objection_;  ///< To the last attempt that failed.
    bool is_recabled_ = false;
    bool has_new_capacity_ = false;
    bool has_lost_cables_ = false;  ///< Of those that were in service.
    bool is_forced_ = true;
    bool has_verified_ = false;
    double verify_seconds_ = 0;
};

}  // namespace ibweave
