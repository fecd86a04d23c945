#pragma once

#include "plugin/opensm.hpp"
#include "support/log.hpp"
#include "update/installed_tables.hpp"

namespace ibweave {

enum class LftBlocks : std::uint8_t {
    All,         ///< At a start or a takeover.
    Unconfirmed  ///< Those whose last write got no answer, and those of new switches.
};

/// Has the switches send their LFTs, up to their LinearFDBTop, and waits for the answers. OpenSM
/// files those in its own copy, which otherwise holds only what it has written itself. Runs after
/// discovery, without OpenSM's lock.
void fetch_lfts(osm_opensm_t& opensm, LftBlocks blocks, const Log& log);

/// OpenSM's copy of the LFTs, and the cables that carry data. Needs the lock.
HeldLfts held_lfts(osm_subn_t& subnet, const Fabric& fabric, const Workers& workers);

}  // namespace ibweave
