#pragma once

#include <bit>
#include <optional>
#include <vector>

#include "fabric/identifiers.hpp"

namespace ibweave {

/// Finds an item's place by its GUID. A join looks up every member of its group, so this is a flat
/// hash table that is at most half full. Of equal GUIDs, the first is found.
class GuidIndex {
public:
    GuidIndex() = default;

    template <typename Item>
    explicit GuidIndex(const std::vector<Item>& items)
        : slots_(std::bit_ceil(2 * items.size() + 1)) {
        for (std::uint32_t place = 0; place < items.size(); ++place) {
            Slot& slot = slots_[slot_for(items[place].guid)];
            if (slot.place == no_index) slot = {items[place].guid, place};
        }
    }

    std::optional<std::uint32_t> find(Guid guid) const {
        const std::uint32_t place = slots_[slot_for(guid)].place;
        return place != no_index ? std::optional(place) : std::nullopt;
    }

private:
    struct Slot {
        Guid guid{};
        std::uint32_t place = no_index;
    };

    /// The slot that has the GUID, or else the empty one that would take it.
    std::size_t slot_for(Guid guid) const {
        // A site's GUIDs differ in a few bits, anywhere in the word.
        constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
        const std::uint64_t mixed = number(guid) * golden_ratio;
        const std::size_t mask = slots_.size() - 1;
        std::size_t slot = ((mixed ^ mixed >> 32) * golden_ratio >> 32) & mask;
        while (slots_[slot].place != no_index && slots_[slot].guid != guid)
            slot = (slot + 1) & mask;
        return slot;
    }

    std::vector<Slot> slots_{1};
};

}  // namespace ibweave
