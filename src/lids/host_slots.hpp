#pragma once

#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

/// The places of a fabric where a host can be, in position order: the host, or no_index for a gap.
using HostSlots = std::vector<EndpointIndex>;

/// Slots for `host_switches`, in that order. An empty port is a gap if other switches of its kind
/// have a host on that port number, so an unplugged host does not shift the hosts after it.
HostSlots slots_by_position(const Fabric& fabric, std::span<const SwitchIndex> host_switches);

/// The switch ports of those slots.
std::vector<SwitchPort> ports_by_position(const Fabric& fabric,
                                          std::span<const SwitchIndex> host_switches);

}  // namespace ibweave
