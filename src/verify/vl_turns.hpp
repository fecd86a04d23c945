#pragma once

#include <functional>
#include <span>
#include <vector>

#include "support/parallel.hpp"
#include "tables/lid_map.hpp"
#include "tables/read_tables.hpp"
#include "tables/vl_assignment.hpp"
#include "verify/turn_set.hpp"

namespace ibweave {

/// One set of tables, with the VLs that go with it.
struct Version {
    const Lfts* lfts;
    const VlAssignment* vls;
};

struct VlTurns {
    TurnSet of_hosts;
    TurnSet of_others;  ///< Those that only packets from switches without hosts may take.
};

/// By switch: whether data can come to it from hosts, or by tables that are not known.
std::vector<bool> sources_of_data(const Fabric& fabric, std::span<const SickSwitch> sick = {});

/// The turns of all packets, where each switch may hold any of `versions` and each sender may use
/// the SL of any. Only `active` links carry packets, and none goes back the way it came. Those
/// from the switches in `sources` count as the hosts'.
VlTurns collect_vl_turns(const Fabric& fabric, const LidMap& lids,
                         std::span<const Version> versions, const std::vector<bool>& active,
                         const std::vector<bool>& sources, const Workers& workers);

/// The turns of one multicast tree on its SL. Packets may start at any switch of it for
/// which `sends` is true.
std::vector<Turn> on_their_vls(const Fabric& fabric, std::span<const Turn> turns,
                               std::span<const VlAssignment* const> versions, unsigned sl,
                               const std::function<bool(SwitchIndex)>& sends);

}  // namespace ibweave
