#pragma once

#include "plan/balance_advice.hpp"
#include "plan/groups/group_fitting.hpp"
#include "update/mft_update.hpp"

namespace ibweave {

/// The groups of the SA, which has given each its MLID.
struct GroupTable {
    std::function<bool(Lid)> has;
    std::function<Group(Lid)> read;

    /// Since the last call. Looking costs a step for each group.
    bool may_have_lost_groups = true;
};

/// The multicast trees beside one sweep's LFTs, through the joins and leaves until the next. No
/// other routing state ever changes. Groups and trees are in the whole fabric.
class TreeTable {
public:
    /// `lft_update` may be null. It must outlive the table, like `sweep` and `builders`.
    TreeTable(const Sweep& sweep, TreeStart start, const Update* lft_update,
              const std::vector<TreeBuilder>& builders, Log log);

    /// Makes these the only groups, and gives out the MLIDs that they leave open. Those among the
    /// `earlier` keep their MLIDs and trees, and the others are balanced together. Throws
    /// RoutingError.
    std::vector<RoutedGroup> route_all(std::span<const Group> groups,
                                       std::vector<RoutedGroup> earlier, MftLimit limit);

    /// The same for one MLID, and also for a join or a leave. Members that stay keep their paths.
    /// Returns the tree to install, which is the old one if the new one has to be postponed.
    const MulticastTree& route(Lid lid, const GroupTable& table);

    /// The same for an MLID that OpenSM may not ask for, so that finish() has to bring any change.
    /// If there is no sound tree, the old one is taken out.
    void route_unasked(Lid lid, const GroupTable& table);
    void note_as_cleared(Lid lid) { update_.note_as_cleared(lid); }

    /// The same for every MLID that has a group or a tree.
    void route_all_unasked(const GroupTable& table);

    /// For when groups were deleted, whose trees the caller clears.
    void catch_up_with(const GroupTable& table);

    /// A join or a leave that changes the member's own port alone, in a group whose members all
    /// send and receive. Returns that port, or none if the group has to be routed.
    MulticastTree set_member(Lid lid, EndpointIndex member, bool is_member);

    /// The same for a join that may need a branch, once all stages are written. `partner` is the
    /// group's, as in Group.
    MulticastTree graft_member(Lid lid, EndpointIndex member, Lid partner);

    /// Before any group is routed: the trees grow from those that were `read` from the switches,
    /// where the epoch has others.
    void start_from(const Mfts& read);

    bool has_postponed_trees() const { return update_.has_postponed_trees(); }
    const TreesOnSls& installed() const { return update_.installed(); }

    /// Whether some members miss packets while their tree is postponed.
    bool has_unserved_members() const { return !unserved_.empty(); }

    /// A stage with those of their trees that fit into all of the `graphs`.
    Stage bring_forward(std::span<TransitionGraph> graphs);

    bool is_rebalance_due() const { return start_.rebalance; }

    /// The stages that are left once the LFTs are all in place.
    MftUpdate::Rest finish();

    Mfts mfts() const;  ///< The trees that have been routed beside these LFTs.
    StoredTrees stored() const { return router_ ? router_->stored() : start_.inherited; }
    Transition transition_beside(const Update& lft_update) const;
    void add_to(Review& review) const;
    double verify_seconds() const { return router_ ? router_->verify_seconds() : 0; }

    // These two work in the usable fabric.
    Mfts usable_mfts() const { return router_ ? router_->mfts() : Mfts{}; }
    MulticastRouter& router();

private:
    /// Nothing unless the MLID's tree may be changed for one member alone.
    std::optional<SwitchPort> usable_port_of(Lid lid, EndpointIndex member) const;
    TreeOnSl wanted_tree(const Group& group);
    void check_service(const Group& group);
    std::vector<RoutedGroup> fit(std::span<const Group> groups,
                                 std::span<const RoutedGroup> earlier, MftLimit limit);

    const Sweep& sweep_;
    const UsableFabric& usable_;
    TreeStart start_;
    const std::vector<TreeBuilder>& builders_;
    Log log_;
    std::optional<MulticastRouter> router_;  ///< Made when the first group comes.
    MftUpdate update_;
    std::set<Lid> unserved_;
};

}  // namespace ibweave
