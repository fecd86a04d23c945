// What has to stop before a change can be proven beside switches whose tables are out of reach.

#pragma once

#include "update/stage.hpp"

namespace ibweave {

/// The entries that are to change, and lead to a peer whose tables are not both known. Another SM's
/// trees pass that peer whatever we do, so if they `are_fixed`, only its LFT counts.
std::vector<EntryChange> entries_into_the_unknown(const Fabric& fabric,
                                                  std::span<const SickSwitch> sick, bool are_fixed,
                                                  const Lfts& installed, const Lfts& wanted);

/// `tree` without the ports that feed a switch which takes no MFTs, and may pass the packets on.
MulticastTree sealed(const Fabric& fabric, std::span<const SickSwitch> sick,
                     const MulticastTree& tree);

}  // namespace ibweave
