#pragma once

#include "fabric/fabric.hpp"
#include "plugin/courier.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

/// Where OpenSM writes the MFTs for a join by itself, it does not look whether they have arrived.
/// All members need its lock.
class JoinGuard {
public:
    /// The arguments must outlive it.
    JoinGuard(osm_opensm_t& opensm, Courier& courier) : opensm_(opensm), courier_(courier) {}

    void note_installed(Lid lid, const MulticastTree& tree) { installed_[lid] = tree; }
    void note_member(Lid lid, SwitchPort port, bool is_member) {
        set_sorted(installed_[lid], port, is_member);
    }
    void forget() { installed_.clear(); }

    /// What the switches have confirmed of the MLID's tree, if `next` could form a ring with that.
    /// It was proven only beside the tree that was last installed.
    std::optional<MulticastTree> tree_in_the_way(const Fabric& fabric, Lid lid,
                                                 const MulticastTree& next) const;

    /// Files all of OpenSM's copy that is not confirmed. False if there is none.
    bool note_unconfirmed_writes();

    /// OpenSM's own step has served a join since that was last called.
    bool has_unchecked_writes = false;

private:
    osm_opensm_t& opensm_;
    Courier& courier_;
    Mfts installed_;
};

}  // namespace ibweave
