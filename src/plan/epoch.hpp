#pragma once

#include "jobs/job_routing.hpp"
#include "plan/scene.hpp"

namespace ibweave {

/// LFTs that the verifier has passed, in three layers. One that adds nothing is the one before.
struct ProvenLfts {
    SharedRouting own;     ///< The engine's, for the usable fabric. Repairs start from these.
    SharedRouting usable;  ///< With the routes for jobs and storage.
    SharedRouting whole;   ///< With the excluded parts. The switches get these.
    Proof proof;           ///< Of `usable`.
    JobRecord jobs;
    const Engine* engine = nullptr;
    std::string reason;  ///< Why that engine.
    bool repaired = false;
    bool has_grown = false;  ///< The fabric has switches that the home routes did not know.
};

/// What a sweep's state takes over from before.
struct Legacy {
    std::optional<GridRecord> grid;
    std::optional<LftSnapshot> home;  ///< The engine's, if it left room for more hosts.
    std::shared_ptr<const UnicastState> repaired;  ///< Null unless its home routes still hold.
};

/// All that one sweep has worked out for unicast. It never changes, so threads can share it.
class Sweep {
public:
    Sweep(std::unique_ptr<const Scene> scene, ProvenLfts lfts, Legacy legacy)
        : scene_(std::move(scene)), lfts_(std::move(lfts)), legacy_(std::move(legacy)) {}

    const Scene& scene() const { return *scene_; }
    const ProvenLfts& lfts() const { return lfts_; }

    // What the switches get.
    const Fabric& fabric() const { return *scene_->fabric; }
    const LidMap& lids() const { return scene_->lids; }
    const UnicastRouting& unicast() const { return *lfts_.whole; }
    const std::vector<Drain>& drains() const { return scene_->drains.drains(); }

    /// Null unless hosts send to other LIDs than the base ones. It is for the usable fabric.
    const PathSelection* steering() const { return scene_->steering_by(*lfts_.own); }

    /// It takes a copy of the LFTs, which a repair should not wait for, so it is made on demand.
    const std::shared_ptr<const UnicastState>& state() const;

    std::string describe_topology() const;

private:
    std::unique_ptr<const Scene> scene_;
    ProvenLfts lfts_;
    mutable Legacy legacy_;  ///< Its tables go into `state_`.
    Lazy<std::shared_ptr<const UnicastState>> state_;
};

/// All that a sweep starts from: the last one of this process, or what another process has left, or
/// for a cold subnet nothing.
struct Epoch {
    std::shared_ptr<const Sweep> sweep;
    std::shared_ptr<const UnicastState> resumed;
    StoredTrees trees;

    std::shared_ptr<const UnicastState> state() const { return sweep ? sweep->state() : resumed; }
};

Epoch epoch_of(std::optional<RoutingState> state);

}  // namespace ibweave
