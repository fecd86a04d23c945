#pragma once

#include "plan/attempt.hpp"
#include "plan/delta.hpp"
#include "plan/preparation.hpp"

namespace ibweave {

/// LFTs that could take the place of the installed ones.
struct Candidate : ProvenLfts {
    std::optional<LftSnapshot> home;  ///< The engine's, if it has left room for more hosts.
    std::optional<Update> update;     ///< Nothing if no earlier tables are known.
    std::optional<Fault> ports_without_lids;
    std::size_t trees_displaced = 0;        ///< Multicast trees whose home these ranks forbid.
    std::uint64_t disturbance_avoided = 0;  ///< Of the better LFTs that have to wait, if any do.
    bool is_forced = false;                 ///< Its stages may blank entries.
    bool keeps_home = false;                ///< The state's home routes still hold.

    std::uint64_t entries_changed() const { return update->transition.rewrites.entries; }
};

/// What goes to the prover.
struct Unproven {
    SharedRouting own;
    SharedRouting usable;  ///< Null leaves the routes for jobs and storage to the prover.
    JobRecord jobs;        ///< Then only its groundwork counts.
    const ProvenLfts* installed = nullptr;  ///< If those have the same `own`.
    std::optional<LftSnapshot> home;
};

/// The same routing with entries that keep to its turns.
SharedRouting with_lfts(const UnicastRouting& routing, Lfts lfts);

/// The earlier tables that a search starts from. The arguments must outlive it, and may be null.
struct Start {
    Start(const UsableFabric& usable, const UnicastState* earlier, const StoredTrees& earlier_trees,
          const ReadTables* read);

    /// The same, from what is prepared for the `loss`.
    Start(const UsableFabric& usable, const Preparation& prepared, const StoredTrees& earlier_trees,
          const CableLoss& loss);

    const UnicastState* state;
    const StoredTrees& trees;
    Delta delta;
    std::optional<InstalledTables> installed;  ///< Nothing for a cold subnet.
};

/// What a search has to tell, beside its result.
struct Remarks {
    Log log;
    double verify_seconds = 0;
    std::string objection;  ///< To the last attempt that failed.
};

/// Turns an engine's routings into candidates: it adds the routes for jobs and for excluded parts,
/// has all verified, and finds the way there from the installed tables.
struct Prover {
    /// With a preparation, only what differs from its sweep has to be looked at.
    struct Shortcut {
        const Preparation* prepared = nullptr;
        CableLoss loss;  ///< Since that sweep.
    };

    /// Nothing, and a notice, if `build` throws or its result has a fault.
    std::optional<Candidate> prove(const Engine& engine, const std::string& name,
                                   const std::function<Unproven()>& build,
                                   const Shortcut& shortcut) const;
    std::optional<Candidate> prove_repair(const Engine& engine, const Repairs::Repair& build) const;
    std::optional<Candidate> route_by(const Engine& engine) const;

    /// Plans the candidate's stages, which is slow the first time. Returns the LFT entries that
    /// they blank, and the trees that they cut if those are to be kept.
    std::uint64_t disturbance(Candidate& candidate) const;

    /// Whether a lost cable or the operator allows the result to blank entries.
    bool is_forced() const { return !is_a_repair || start.delta.has_lost_cables; }

    /// Nothing, and a notice, if the attempt throws or notes a fault.
    template <typename Attempt>
    std::optional<std::invoke_result_t<Attempt, Faults&>> unless_it_fails(const std::string& name,
                                                                          Attempt attempt) const {
        try {
            if (auto result = keep_if_sound(attempt, remarks.objection)) return result;
        } catch (const RoutingError& unsuited) {
            if (scene.settings.engine != auto_engine && !scene.settings.replace_unsuited_engine)
                throw;
            remarks.objection = unsuited.what();
        }
        remarks.log(Notice::EnginePassedOver,
                    fmt::format("{} is passed over: {}", name, remarks.objection));
        return std::nullopt;
    }

    const Scene& scene;
    const Algorithms& algorithms;
    const Start& start;
    Remarks& remarks;
    bool is_a_repair = false;  ///< Or else the operator has asked for new tables.
};

}  // namespace ibweave
