// The LFTs between the records, the tables of a sweep, and OpenSM's two copies: `new_lft`, from
// which the SA answers, and `lft`, which tells OpenSM what to write. All of this needs its lock.

#pragma once

#include "fabric/fabric.hpp"
#include "plugin/smp.hpp"
#include "update/stage.hpp"

namespace ibweave {

/// A switch discards packets for any LID above this. It is 0 until an SM has set the switch up.
unsigned top_of(const osm_switch_t& live);

/// Whether it has confirmed the top that OpenSM sets once the engine is done.
bool has_due_top(const osm_switch_t& live);

/// Adds a Get for each block up to the top, or only for those that are unconfirmed if the LFT has
/// been read.
void ask_for_lft(const osm_switch_t& live, const SwitchRecord& record, Smps& queue);

/// Adds a Set for each block of `wanted` that the switch does not surely hold.
void write_lft(const osm_switch_t& live, const SwitchRecord& record, const std::uint8_t* wanted,
               Smps& queue);

/// What the switches have confirmed. Each entry is a port that the switch has, or no_port.
Lfts recorded_lfts(osm_subn_t& subnet, const SwitchRecords& records, const Fabric& fabric,
                   const Workers& workers);

std::vector<std::pair<Lid, Port>> unconfirmed_entries(const SwitchRecord& record,
                                                      unsigned port_count);

/// Fills `new_lft` as far as it has room. Throws RoutingError, having filled none, if that is not
/// up to `highest`.
void install_lfts(osm_subn_t& subnet, const Fabric& fabric, const Lfts& lfts, Lid highest,
                  const Workers& workers);

/// The same for some entries.
void install_entries(osm_subn_t& subnet, const Fabric& fabric,
                     std::span<const EntryChange> entries);

/// Copies what the switch has confirmed into one of OpenSM's tables. Other blocks get `unknown`.
void copy_recorded_lft(const osm_switch_t& live, const SwitchRecord& record, std::uint8_t* table,
                       std::uint8_t unknown);

/// Leaves OpenSM nothing to write.
void take_lfts_for_written(osm_subn_t& subnet);

}  // namespace ibweave
