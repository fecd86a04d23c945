#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

inline constexpr unsigned service_level_count = 16;
inline constexpr unsigned most_lanes = 8;

/// Paths use service level 0 and those above this one. The rest travel as level 0 does, which keeps
/// multicast groups on them safe.
inline constexpr unsigned last_plain_level = 8;

/// The level for lane or dateline set `kind`, from 0 to 7.
constexpr std::uint8_t path_level(unsigned kind) {
    return static_cast<std::uint8_t>(kind == 0 ? 0 : last_plain_level + kind);
}
constexpr unsigned kind_of_level(unsigned level) {
    return level > last_plain_level ? level - last_plain_level : 0;
}

/// By service level.
using LaneMap = std::array<Lane, service_level_count>;

/// The place of an unordered pair in a triangular array, and so the size of one for `one` rows.
constexpr std::size_t pair_index(std::size_t one, std::size_t other = 0) {
    return std::max(one, other) * (std::max(one, other) + 1) / 2 + std::min(one, other);
}

/// Each path's service level, and the lane that this gives it on each link. With one lane, all
/// vectors are empty.
struct Lanes {
    unsigned count = 1;
    /// By pair of switches. A connection has one level for both directions, so there is only one.
    std::vector<std::uint8_t> levels;
    /// By link. Ports that lead to no switch are of class 0.
    std::vector<std::uint8_t> port_class;
    /// By the class of the port that a packet comes in by, and then of the one it leaves by.
    std::vector<std::vector<LaneMap>> maps;

    unsigned level(SwitchIndex one, SwitchIndex other) const {
        return count > 1 ? levels[pair_index(one, other)] : 0;
    }

    /// `in` and `out` are ports of one switch.
    Lane lane(LinkIndex in, LinkIndex out, unsigned service_level) const {
        return count > 1 ? maps[port_class[in]][port_class[out]][service_level] : Lane{};
    }

    bool operator==(const Lanes&) const = default;
};

/// Lanes in terms that hold in a later fabric too.
struct LaneRecord {
    struct Switch {
        Guid guid{};
        std::vector<std::uint8_t> port_class;
        std::vector<std::uint8_t> levels;  ///< Towards the switches before it, and itself.

        bool operator==(const Switch&) const = default;
    };

    unsigned count = 1;
    std::vector<Switch> switches;
    std::vector<std::vector<LaneMap>> maps;

    bool operator==(const LaneRecord&) const = default;
};

LaneRecord record_of(const Fabric& fabric, const Lanes& lanes);

/// What the record does not know gets level 0 and class 0.
Lanes lanes_on(const Fabric& fabric, const LaneRecord& record);

}  // namespace ibweave
