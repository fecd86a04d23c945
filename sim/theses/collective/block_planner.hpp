#pragma once

#include "theses/collective/planner.hpp"

namespace ibweave {

/// Where the hosts of any fabric lie, by switch.
struct HostBlocks {
    explicit HostBlocks(const Fabric& fabric);

    std::vector<std::uint32_t> position;  ///< Those of one subtree are together.
    std::vector<std::uint32_t> subtree;   ///< Leaves that have a parent in common are in one.
};

/// Fills in the sends, for None, Leaves or Subtrees. Only a multicast's own hosts take part in it.
SendSchedule plan_block_sends(const Fabric& fabric, const HostBlocks& blocks,
                              SendSchedule multicasts, const ScheduleRequest& request);

}  // namespace ibweave
