#include "plugin/switch_record.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

namespace ibweave {

const Block* SwitchRecord::confirmed(BlockId id) const {
    static constexpr Block empty{};
    if (id.attribute == Attribute::Mft) {
        const auto found = mft.find(id.modifier);
        return found != mft.end() ? &found->second : &empty;
    }
    if (id.attribute != Attribute::Lft || id.modifier >= lft.size()) return nullptr;
    const std::optional<Block>& known = lft[id.modifier];
    return known ? &*known : nullptr;
}

bool SwitchRecord::surely_holds(BlockId id, std::span<const std::uint8_t> content) const {
    const Block* known = confirmed(id);
    return known != nullptr && std::memcmp(known->data(), content.data(), known->size()) == 0 &&
           !unconfirmed.contains(id);
}

void SwitchRecord::note_sent(BlockId id, const Block& content) {
    if (const Block* known = confirmed(id); known != nullptr && *known == content) return;
    Block& doubt = unconfirmed[id];
    if (id.attribute == Attribute::Mft)
        std::ranges::transform(doubt, content, doubt.begin(), std::bit_or<>());
    else
        doubt = content;
}

void SwitchRecord::note_answer(BlockId id, const Block& content) {
    unconfirmed.erase(id);
    if (id.attribute == Attribute::Lft &&
        id.modifier * std::size_t{content.size()} <= number(last_unicast_lid)) {
        lft.resize(std::max<std::size_t>(lft.size(), id.modifier + 1));
        lft[id.modifier] = content;
    } else if (id.attribute == Attribute::Mft && content != Block{}) {
        mft[id.modifier] = content;
    } else if (id.attribute == Attribute::Mft) {
        mft.erase(id.modifier);
    }
}

void SwitchRecord::doubt(BlockId id) {
    if (const Block* known = confirmed(id)) unconfirmed.try_emplace(id, *known);
}

Block blank_lft_block() {
    Block block;
    block.fill(static_cast<std::uint8_t>(no_port));
    return block;
}

Block block_of(std::span<const std::uint8_t> bytes) {
    Block block{};
    std::ranges::copy(bytes.first(std::min(bytes.size(), block.size())), block.begin());
    return block;
}

}  // namespace ibweave
