#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "fabric/identifiers.hpp"

namespace ibweave {

/// With their IDs in an SMP.
enum class Attribute : std::uint8_t {
    NodeDescription = 0x10,
    SwitchInfo = 0x12,
    PortState = 0x15,  ///< PortInfo, of which nothing else is read.
    Sl2Vl = 0x17,
    Lft = 0x19,
    Mft = 0x1b
};

/// What one SMP reads or writes.
using Block = std::array<std::uint8_t, 64>;

struct BlockId {
    Attribute attribute{};
    unsigned modifier = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparison.
    auto operator<=>(const BlockId&) const = default;
};

/// What one switch has confirmed, and what else it may hold. OpenSM's own copy of the tables shows
/// neither: it takes an MFT for written when it is sent, and is dropped when the switch falls
/// silent.
struct SwitchRecord {
    /// Null if that is not known. An MFT block that was never heard of is empty.
    const Block* confirmed(BlockId id) const;
    bool surely_holds(BlockId id, std::span<const std::uint8_t> content) const;

    void note_sent(BlockId id, const Block& content);
    void note_answer(BlockId id, const Block& content);

    /// Has a block that is confirmed be written once more.
    void doubt(BlockId id);

    bool ignores(Attribute table) const { return ignored.contains(table); }

    std::vector<std::optional<Block>> lft;
    std::map<unsigned, Block> mft;  ///< By attribute modifier.

    /// Sent, but not answered. For an MFT, all ports that any such write had.
    std::map<BlockId, Block> unconfirmed;

    std::set<Attribute> unread{Attribute::Lft, Attribute::Mft};
    std::set<Attribute> ignored;  ///< The tables for which it has been given up on.

    bool has_refused_mft_top = false;  ///< Only OpenSM then tries again, in its sweeps.

    /// Since it was last well. One that has not even answered a probe gets one more discovery.
    enum class Reach : std::uint8_t { Kept, Lost, Retried };
    Reach reach = Reach::Kept;
};

/// By the node's GUID. OpenSM's lock guards them.
using SwitchRecords = std::unordered_map<Guid, SwitchRecord>;

Block blank_lft_block();
Block block_of(std::span<const std::uint8_t> bytes);

}  // namespace ibweave
