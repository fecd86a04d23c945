#pragma once

#include <optional>

#include "tables/routing_state.hpp"
#include "update/transition.hpp"
#include "verify/transition_graph.hpp"

namespace ibweave {

/// The way from the installed tables to new LFTs, with the installed multicast trees left in place.
struct Update {
    Transition transition;
    TransitionGraph graph;
};

/// What was read from the switches of a fabric.
struct HeldLfts {
    Lfts lfts;                       ///< Each entry is a port that the switch has, or no_port.
    std::vector<bool> active_links;  ///< By link: whether it is a cable that carries data.
};

/// The tables in the switches: those that were read, or else those of the state. One of the two
/// may be null. All that it is given must outlive it.
class InstalledTables {
public:
    InstalledTables(const Fabric& fabric, const RoutingState* state, const HeldLfts* held);

    /// Whether the cables differ from those of the state.
    bool recabled() const { return view_ && view_->change().any(); }

    /// With a `revision`, only the entries in it are looked at. It must not be given if LFTs were
    /// read.
    Update update_to(const LidMap& lids, const UnicastRouting& routing, const Revision* revision,
                     const Workers& workers);

private:
    std::uint64_t count_changed_sls(const VlAssignment& vls) const;

    const Fabric& fabric_;
    const RoutingState* state_;
    const HeldLfts* held_;
    std::optional<SnapshotView> view_;
    VlAssignment vls_;
    std::optional<Lfts> lfts_;  ///< Made when first needed.
};

/// The whole transition, in which the multicast trees change too.
Transition transition_with_trees(const Fabric& fabric, const Update& update,
                                 const std::map<Lid, StoredTree>& before,
                                 const std::map<Lid, StoredTree>& after);

}  // namespace ibweave
