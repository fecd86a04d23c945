#pragma once

#include <functional>
#include <span>
#include <vector>

#include "support/parallel.hpp"
#include "tables/lanes.hpp"
#include "tables/lid_map.hpp"
#include "tables/multicast_tables.hpp"
#include "tables/unicast_tables.hpp"
#include "verify/turn_set.hpp"

namespace ibweave {

/// One set of tables, with the lanes that go with it.
struct Version {
    const UnicastTables* tables;
    const Lanes* lanes;
};

struct LaneTurns {
    TurnSet of_hosts;
    TurnSet of_others;  ///< Those that only packets from switches without hosts may take.
};

/// The turns of all packets, where each switch may hold any of `versions` and each sender may use
/// the level of any. Only `active` links carry packets, and none goes back the way it came.
LaneTurns collect_lane_turns(const Fabric& fabric, const LidMap& lids,
                             std::span<const Version> versions, const std::vector<bool>& active,
                             const Workers& workers);

/// The turns of one multicast tree on its service level. Packets may start at any switch of it for
/// which `sends` is true.
std::vector<Turn> on_their_lanes(const Fabric& fabric, std::span<const Turn> turns,
                                 std::span<const Lanes* const> versions, unsigned level,
                                 const std::function<bool(SwitchIndex)>& sends);

}  // namespace ibweave
