#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

inline constexpr unsigned sl_count = 16;
inline constexpr unsigned most_vls = 8;

/// Paths use SL 0 and those above this one. The rest travel as SL 0 does, which keeps
/// multicast groups on them safe.
inline constexpr unsigned last_plain_sl = 8;

/// The SL for VL or dateline set `kind`, from 0 to 7.
constexpr std::uint8_t path_sl(unsigned kind) {
    return static_cast<std::uint8_t>(kind == 0 ? 0 : last_plain_sl + kind);
}
constexpr unsigned kind_of_sl(unsigned sl) {
    return sl > last_plain_sl ? sl - last_plain_sl : 0;
}

/// By SL.
using Sl2VlTable = std::array<Vl, sl_count>;

/// The place of an unordered pair in a triangular array, and so the size of one for `one` rows.
constexpr std::size_t pair_index(std::size_t one, std::size_t other = 0) {
    return std::max(one, other) * (std::max(one, other) + 1) / 2 + std::min(one, other);
}

/// Each path's SL, and the VL that this gives it on each link. With one VL, all
/// vectors are empty.
struct VlAssignment {
    unsigned count = 1;
    /// By pair of switches. A connection has one SL for both directions, so there is only one.
    std::vector<std::uint8_t> sls;
    /// By link. Ports that lead to no switch are of class 0.
    std::vector<std::uint8_t> port_class;
    /// By the class of the port that a packet comes in by, and then of the one it leaves by.
    std::vector<std::vector<Sl2VlTable>> maps;

    unsigned sl(SwitchIndex one, SwitchIndex other) const {
        return count > 1 ? sls[pair_index(one, other)] : 0;
    }

    /// `in` and `out` are ports of one switch.
    Vl vl(LinkIndex in, LinkIndex out, unsigned sl) const {
        return count > 1 ? maps[port_class[in]][port_class[out]][sl] : Vl{};
    }

    bool operator==(const VlAssignment&) const = default;
};

/// VLs in terms that hold in a later fabric too.
struct VlSnapshot {
    struct Switch {
        Guid guid{};
        std::vector<std::uint8_t> port_class;
        std::vector<std::uint8_t> sls;  ///< Towards the switches before it, and itself.

        bool operator==(const Switch&) const = default;
    };

    unsigned count = 1;
    std::vector<Switch> switches;
    std::vector<std::vector<Sl2VlTable>> maps;

    bool operator==(const VlSnapshot&) const = default;
};

VlSnapshot record_of(const Fabric& fabric, const VlAssignment& vls);

/// What the record does not know gets SL 0 and class 0.
VlAssignment vls_on(const Fabric& fabric, const VlSnapshot& record);

}  // namespace ibweave
