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

/// A state's tables, as the switches of a later fabric hold them. Both must outlive it.
class InstalledTables {
public:
    InstalledTables(const Fabric& fabric, const RoutingState& state);

    const SnapshotView& view() const { return view_; }

    /// With a `revision`, only the entries in it are looked at.
    Update update_to(const LidMap& lids, const UnicastRouting& routing, const Revision* revision,
                     const Workers& workers);

private:
    std::uint64_t count_changed_sls(const VlAssignment& vls) const;

    const Fabric& fabric_;
    const RoutingState& state_;
    SnapshotView view_;
    VlAssignment vls_;
    std::optional<Lfts> lfts_;  ///< Made when first needed.
};

/// The whole transition, in which the multicast trees change too.
Transition transition_with_trees(const Fabric& fabric, const Update& update,
                                 const std::map<Lid, StoredTree>& before,
                                 const std::map<Lid, StoredTree>& after);

}  // namespace ibweave
