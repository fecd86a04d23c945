#pragma once

#include "drain/usable_fabric.hpp"
#include "tables/routing_state.hpp"

namespace ibweave {

/// How the cabling differs from that of a state. With no state, nothing differs.
struct Delta {
    Delta(const UnicastState* state, const UsableFabric& fabric) {
        if (state == nullptr) return;
        const SnapshotView view(state->installed, fabric.fabric());
        usable = view.change();
        known_links = view.known_links();
        from_home = state->home ? SnapshotView(*state->home, fabric.fabric()).change() : usable;
        has_lost_cables = fabric.is_whole()
                              ? usable.removed
                              : SnapshotView(state->installed, fabric.whole()).change().removed;
    }

    /// The same once these usable links, which the state had, are lost too.
    Delta after_losing(std::span<const LinkIndex> lost) const {
        Delta later = *this;
        for (const LinkIndex link : lost) later.known_links[link] = false;
        later.usable.removed = later.from_home.removed = later.has_lost_cables = true;
        return later;
    }

    CablingChange usable;           ///< A drain counts as a loss here.
    std::vector<bool> known_links;  ///< By usable link: whether the state had it too.
    CablingChange from_home;

    /// Packets are being dropped already, which permits a repair to blank entries.
    bool has_lost_cables = false;
};

}  // namespace ibweave
