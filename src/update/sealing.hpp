// What has to stop before a change can be proven beside switches whose tables are out of reach.

#pragma once

#include "update/stage.hpp"

namespace ibweave {

/// The entries that are to change, and lead to a peer whose tables are not both known.
std::vector<EntryChange> entries_into_the_unknown(const Fabric& fabric,
                                                  std::span<const SickSwitch> sick,
                                                  const Lfts& installed, const Lfts& wanted);

/// `tree` without the ports that feed a switch which takes no MFTs, and may pass the packets on.
MulticastTree sealed(const Fabric& fabric, std::span<const SickSwitch> sick,
                     const MulticastTree& tree);

}  // namespace ibweave
