// The MFTs between the records, the trees of a sweep, and OpenSM's copy, all of which it writes
// after each change. All of this needs its lock.

#pragma once

#include "fabric/fabric.hpp"
#include "plugin/smp.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

inline unsigned mft_block_of(Lid lid) {
    return mft_entry_of(lid) / IB_MCAST_BLOCK_SIZE;
}

/// The last that the switch is known to use, by its record or its MulticastFDBTop, or -1.
int last_mft_block(const osm_switch_t& live, const SwitchRecord& record);

/// Adds the Gets for one block, if the switch has it.
void ask_for_mft_block(const osm_switch_t& live, unsigned block, Smps& queue);

/// Adds a Set for each part of OpenSM's copy that the switch does not surely hold.
void write_mft(osm_switch_t& live, const SwitchRecord& record, Smps& queue);
void write_mft_block(osm_switch_t& live, const SwitchRecord& record, unsigned block, Smps& queue);

/// The SwitchInfo to set, if the switch's MulticastFDBTop is below a block that it uses.
std::optional<Block> with_due_mft_top(const osm_subn_t& subnet, const osm_switch_t& live);
void note_mft_top(osm_switch_t& live, const Block& switch_info);

/// Every port that the switches may have in their masks.
Mfts recorded_mfts(const SwitchRecords& records, const Fabric& fabric);

/// Those that they have confirmed, for one MLID.
MulticastTree recorded_tree(const SwitchRecords& records, const Fabric& fabric, Lid lid);

/// Makes OpenSM's copy that of the record. To a switch that ignores them it then writes no MFTs.
void copy_recorded_mft(osm_switch_t& live, const SwitchRecord& record);

/// Sets the masks in OpenSM's copy, which must be clear. Throws RoutingError, having set none, if a
/// switch of the tree has no room for the LID. Switches that take no MFTs are left out.
void install_tree(osm_subn_t& subnet, const SwitchRecords& records, const Fabric& fabric, Lid lid,
                  const MulticastTree& tree);

void clear_tree(osm_subn_t& subnet, Lid lid);

/// False, having changed none, if a switch is gone or its copy has no room for the LID.
bool set_ports_in_masks(osm_subn_t& subnet, const Fabric& fabric, Lid lid,
                        const MulticastTree& ports, bool are_in);

/// OpenSM makes room in its copy only for the MLIDs of its own groups, and only in its own step.
void make_room_for(osm_subn_t& subnet, Lid lid);

}  // namespace ibweave
