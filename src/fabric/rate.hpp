#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace ibweave {

enum class Speed : std::uint8_t { Unknown, Sdr, Ddr, Qdr, Fdr10, Fdr, Edr, Hdr, Ndr, Xdr };

/// What a link has negotiated.
struct Rate {
    std::uint8_t width = 0;  ///< 1, 2, 4, 8 or 12; 0 if unknown.
    Speed speed = Speed::Unknown;

    bool known() const { return width > 0 && speed != Speed::Unknown; }

    /// Gb/s of data, line coding taken off; 0 if unknown.
    float gigabits() const;

    bool operator==(const Rate&) const = default;
};

/// A cable's rate from those of its ends, which are read at different times and can differ.
Rate slower_known(Rate one, Rate other);

/// As ibnetdiscover spells it: "4xEDR", with question marks for what is unknown.
std::string to_string(Rate rate);

/// The reverse of to_string. Any other text gives a rate that is not known().
Rate parse_rate(std::string_view text);

/// The PortInfo attribute as it is on the wire.
using PortInfo = std::array<std::uint8_t, 64>;

/// The active rate of `port`. A switch states its capabilities in the PortInfo of its port 0, and
/// any other node in the port's own. FDR10 shows only in a vendor attribute, and here as QDR.
Rate decode_rate(const PortInfo& port, const PortInfo& capabilities, bool vendor_says_fdr10);

/// The same from LinkWidthActive, LinkSpeedActive and LinkSpeedExtActive.
Rate decode_rate(unsigned width, unsigned speed, unsigned extended_speed, bool is_fdr10);

}  // namespace ibweave
