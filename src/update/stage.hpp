#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "tables/read_tables.hpp"
#include "verify/transition_graph.hpp"

namespace ibweave {

struct EntryChange {
    SwitchIndex at = no_index;
    Lid lid = no_lid;
    Port was = no_port;
    Port is = no_port;
};

/// Calls `visit` with the entries of each LID. They must be in the order of their LIDs.
template <typename Visit>
void for_each_lid(std::span<const EntryChange> entries, Visit visit) {
    while (!entries.empty()) {
        const std::size_t count =
            std::ranges::upper_bound(entries, entries.front().lid, {}, &EntryChange::lid) -
            entries.begin();
        visit(entries.first(count));
        entries = entries.subspan(count);
    }
}

struct StageFigures {
    std::uint64_t entries = 0;
    std::uint64_t blocks = 0;
    std::uint64_t blanked = 0;    ///< LFT entries that lose their port until a later stage.
    std::uint64_t masks = 0;      ///< MFT entries that change.
    std::uint64_t trees_cut = 0;  ///< Multicast trees that lose a branch until a later stage.

    /// It waits until OpenSM has written the SL-to-VL tables and made the new links Active.
    bool after_activation = false;
    TransitionSafety safety = TransitionSafety::Safe;

    bool operator==(const StageFigures&) const = default;
};

/// Writes that may reach the switches in any order, once those of the stage before are confirmed
/// and the packets that were on their way have arrived.
struct Stage {
    std::vector<EntryChange> entries;  ///< In the order of their LIDs.
    Mfts trees;                        ///< Those that change, each whole.
    StageFigures figures;

    // Of a stage that has trees alone.
    Mfts replaced_trees;
    bool mends_trees = false;  ///< Some members miss packets until it is written.

    /// The proof of a stage that moves routes on one VL, for trees that change before it is out.
    std::shared_ptr<const TransitionGraph> graph;
};

/// Turns the LFTs after a stage into those before it, as far as they have room.
inline void take_back(const Stage& stage, Lfts& lfts) {
    for (const EntryChange& entry : stage.entries) {
        if (entry.lid <= lfts.highest_lid()) lfts.column(entry.lid)[entry.at] = entry.was;
    }
}

struct TreeOnSl {
    MulticastTree tree;
    unsigned sl = 0;
};
using TreesOnSls = std::map<Lid, TreeOnSl>;

/// Where a change of tables starts and ends. All that it refers to must outlive its users.
struct TableChange {
    const Fabric& fabric;             ///< With every cable that packets can take, routed or not.
    const std::vector<bool>& active;  ///< By link: whether it carries data already.
    const LidMap& lids;
    const Lfts& installed;
    const Lfts& wanted;
    const VlAssignment& installed_vls;
    const VlAssignment& wanted_vls;
    const TreesOnSls& trees;  ///< The installed ones.
    const Workers& workers;

    /// No stage then cuts a branch. One that loops with the wanted LFTs is left out of the proof.
    bool are_trees_fixed = false;

    /// No stage writes a table that they do not take. Their wanted LFTs are then the installed.
    std::span<const SickSwitch> sick;
};

}  // namespace ibweave
