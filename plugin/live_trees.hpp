#pragma once

#include "control/supervisor.hpp"
#include "plan/groups/group_policy.hpp"
#include "plugin/join_guard.hpp"
#include "plugin/join_watch.hpp"
#include "plugin/kept_trees.hpp"

namespace ibweave {

/// Takes the SA's groups to the rollout's trees, and those into OpenSM's copy of the MFTs. All
/// members need OpenSM's lock.
class LiveTrees {
public:
    /// The arguments must outlive it.
    LiveTrees(osm_opensm_t& opensm, Supervisor& supervisor, Courier& courier);

    /// After each commit.
    void forget_rollout();

    GroupTable groups_in(const Sweep& sweep);

    enum class Occasion : std::uint8_t { Sweep, Join };

    /// OpenSM's copy of the MLID must be clear. False if the switches hold masks that the tree is
    /// not proven beside, which then stay.
    bool route(Rollout& rollout, Lid lid, Occasion occasion);

    /// Puts the trees of a stage in the place of their MLIDs' masks.
    void install(const Fabric& fabric, const Mfts& trees);

    /// `port` may be an alias.
    bool is_a_member(const osm_mgrp_t& group, Guid port) const;

    /// Serves a request without routing the whole group, and returns the ports that change. None if
    /// that cannot be done. A new branch could form a ring with masks that are not confirmed.
    MulticastTree graft(Rollout& rollout, const osm_mgrp_t& group, Guid port,
                        bool are_masks_confirmed);

    JoinGuard guard;
    KeptTrees kept;

private:
    const GroupPolicy& policy_in(const Sweep& sweep);
    void install(const Fabric& fabric, Lid lid, const MulticastTree& tree);

    osm_opensm_t& opensm_;
    Supervisor& supervisor_;
    SwitchRecords& records_;
    std::optional<GroupPolicy> policy_;  ///< For the fabric of the last commit.
    std::set<Lid> refused_;  ///< The rollout has a tree for these, but an MFT has no room for it.
};

}  // namespace ibweave
