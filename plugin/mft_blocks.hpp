#pragma once

#include "fabric/fabric.hpp"
#include "plugin/opensm.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

/// Has the switches send their MFTs, up to their MulticastFDBTop and then to a block that is empty
/// in all of them, and waits for the answers. It takes OpenSM's lock.
void fetch_mfts(osm_opensm_t& opensm);

// The others need the lock.

/// OpenSM's copy of the MFTs.
Mfts copy_of_mfts(osm_subn_t& subnet, const Fabric& fabric);

/// Has OpenSM clear, with the sweep's other MFT entries, those of `read` that no group owns.
void release_unowned_mlids(osm_sm_t& sm, const Mfts& read);

/// Sets the masks in OpenSM's copy, which must be clear. Throws RoutingError, having set none, if a
/// switch of the tree has no room for the LID. Switches that have gone are left out.
void install_tree(osm_subn_t& subnet, const Fabric& fabric, Lid lid, const MulticastTree& tree);

void clear_tree(osm_subn_t& subnet, Lid lid);

inline unsigned mft_block_of(Lid lid) {
    return mft_entry_of(lid) / IB_MCAST_BLOCK_SIZE;
}

/// The last that any switch uses, or -1.
int last_mft_block(const osm_subn_t& subnet);

/// Sends that block of OpenSM's copy to each switch that uses it.
void send_mft_block(osm_sm_t& sm, unsigned block);

}  // namespace ibweave
