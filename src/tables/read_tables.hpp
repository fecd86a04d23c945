#pragma once

#include <optional>

#include "fabric/fabric.hpp"
#include "tables/lfts.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

/// A switch that ignores the SM's writes to some table, and goes on forwarding by what it holds.
struct SickSwitch {
    SwitchIndex at = no_index;
    bool takes_lfts = false;
    bool takes_mfts = false;

    // Otherwise that table could not be read, and what stands for it is a guess.
    bool is_lft_known = true;
    bool is_mft_known = true;

    /// LFT entries that it was sent, and may hold in the place of those that it has confirmed.
    std::vector<std::pair<Lid, Port>> unconfirmed;
};

/// What the switches of a fabric have last confirmed.
struct ReadTables {
    Lfts lfts;                       ///< Each entry is a port that the switch has, or no_port.
    std::vector<bool> active_links;  ///< By link: whether it is a cable that carries data.

    /// With every port that a mask may have. Without them, the trees are taken to be the state's.
    std::optional<Mfts> mfts;
    bool are_trees_fixed = false;  ///< They are another SM's.
    std::vector<SickSwitch> sick;
};

/// Null if the switch is not among them.
const SickSwitch* find_sick(std::span<const SickSwitch> sick, SwitchIndex at);

/// By switch: whether it ignores the writes that `takes` stands for.
std::vector<bool> switches_unless(bool SickSwitch::*takes, std::span<const SickSwitch> sick,
                                  const Fabric& fabric);

/// `lfts` with the unconfirmed entries in their places. Nothing if there are none.
std::optional<Lfts> with_unconfirmed_entries(const Lfts& lfts, std::span<const SickSwitch> sick);

}  // namespace ibweave
