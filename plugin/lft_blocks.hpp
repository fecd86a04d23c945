#pragma once

#include "fabric/fabric.hpp"
#include "plugin/opensm.hpp"
#include "support/log.hpp"
#include "tables/lfts.hpp"

namespace ibweave {

/// How often a block is sent or asked for. OpenSM repeats each of those packets too.
inline constexpr int most_rounds = 4;

enum class LftBlocks : std::uint8_t {
    All,         ///< At a start or a takeover.
    Unconfirmed  ///< Those whose last write got no answer, and those of new switches.
};

/// Has the switches send their LFTs, up to their LinearFDBTop, and waits for the answers. OpenSM
/// files those in its own copy, which otherwise holds only what it has written itself. It takes
/// OpenSM's lock. False if some block is still unknown.
bool fetch_lfts(osm_opensm_t& opensm, LftBlocks blocks, const Log& log);

/// Whether a switch that is new to OpenSM has been set up before. It takes the lock too.
bool has_unread_switches(osm_opensm_t& opensm);

// The others need the lock.

/// OpenSM's copy of the LFTs. Each entry is a port that the switch has, or no_port.
Lfts copy_of_lfts(osm_subn_t& subnet, const Fabric& fabric, const Workers& workers);

/// Fills `new_lft`, which OpenSM writes and the SA answers from. Throws RoutingError, having filled
/// none, if a table is too short.
void install_lfts(osm_subn_t& subnet, const Fabric& fabric, const Lfts& lfts,
                  const Workers& workers);

/// Fills `new_lft` with OpenSM's copy.
void install_read_lfts(osm_subn_t& subnet);

/// Sends the blocks of `new_lft` that the switches have not confirmed, and says how many.
std::size_t send_lft_blocks(osm_sm_t& sm);
bool are_lfts_confirmed(osm_subn_t& subnet);

}  // namespace ibweave
