#pragma once

#include <optional>
#include <span>

#include "subnet/settings.hpp"
#include "support/log.hpp"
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
    std::unique_ptr<PreparedRepair> repair;
    std::vector<LinkIndex> lost;
};

/// One sweep's search for LFTs. It tries the engines in turn, and takes the first whose result the
/// verifier passes. All that it is given must outlive it.
class EngineChain {
public:
    /// `state` is null if no earlier tables are known, and `held` unless the LFTs were read.
    /// `preparation` is null unless it suits the request, and is used up.
    EngineChain(const Request& request, const Settings& settings, const Engines& engines, Log log,
                const RoutingState* state = nullptr, const HeldLfts* held = nullptr,
                Preparation* preparation = nullptr);

    // Each of these throws RoutingError if no engine gives sound LFTs.
    Candidate route_afresh() { return announce(first_sound(false)); }

    /// An engine that cannot repair the installed LFTs routes afresh.
    Candidate repair() { return announce(first_sound(true)); }

    /// Fresh LFTs, unless repaired ones are better.
    Candidate rebalance();

    bool recabled() const { return installed_ && installed_->recabled(); }
    double verify_seconds() const { return verify_seconds_; }

private:
    Candidate first_sound(bool may_repair);
    Candidate announce(Candidate chosen) const;
    std::optional<Candidate> route_by(const Engine& engine);
    std::optional<Candidate> repair_by(const Engine& engine);

    /// Nothing, and a line in the log, if the attempt throws or notes a fault.
    template <typename Attempt>
    std::optional<std::invoke_result_t<Attempt, Faults&>> unless_it_fails(const std::string& name,
                                                                          Attempt attempt);

    /// With a `basis`, only what differs from its baseline is looked at.
    std::optional<Candidate> prove(const std::string& name, const Repairs::Repair& build,
                                   const Preparation* basis = nullptr);
    Proof verify(const UnicastRouting& routing, const Revision* revision);
    std::size_t count_displaced_trees(const UnicastRouting& routing) const;

    const Request& request_;
    Engines engines_;
    bool is_automatic_;
    bool skips_unsuited_;
    Log log_;
    const RoutingState* state_;
    Preparation* preparation_;
    std::optional<InstalledTables> installed_;
    std::string objection_;  ///< To the last attempt that failed.
    bool has_verified_ = false;
    double verify_seconds_ = 0;
};

}  // namespace ibweave
