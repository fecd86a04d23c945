#pragma once

#include <string>
#include <vector>

#include "fabric/fabric.hpp"
#include "tables/lfts.hpp"
#include "tables/lid_map.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

/// The way of one unicast packet.
struct Route {
    enum class Ending : std::uint8_t { Arrived, NoEntry, DeadPort, WrongPort, Loop };

    std::vector<LinkIndex> links;  ///< The ports left by, the one to an endpoint included.
    SwitchIndex last_switch = no_index;
    Ending ending = Ending::Arrived;
};

Route trace_route(const Fabric& fabric, const LidMap& lids, const Lfts& lfts, SwitchIndex from,
                  Lid lid);

/// What the figures of balance need. Stock engines often leave out the routes between switches.
bool all_hosts_reach_each_other(const Fabric& fabric, const LidMap& lids, const Lfts& lfts);

/// How the route ends, as a clause such as "is dropped by ..., which has no entry".
std::string describe_ending(const Fabric& fabric, const Route& route);

/// One copy of a multicast packet leaving a switch.
struct Copy {
    LinkIndex link = no_index;
    unsigned depth = 0;  ///< 0 at the sender's switch.
    bool repeat =
        false;  ///< It enters a switch that the packet has been in; the trace stops there.
};

/// Floods `tree` from `sender`, depth first. Mask bits for ports that do not exist are skipped.
std::vector<Copy> trace_tree(const Fabric& fabric, const MulticastTree& tree, EndpointIndex sender);

}  // namespace ibweave
