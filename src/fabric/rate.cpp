#include "fabric/rate.hpp"

#include <algorithm>
#include <initializer_list>

namespace ibweave {

namespace {

struct Signalling {
    std::string_view name;
    float gigabits_at_width_one;
};

/// In the order of Speed.
constexpr std::array<Signalling, 10> signallings{{{"???", 0},
                                                  {"SDR", 2},
                                                  {"DDR", 4},
                                                  {"QDR", 8},
                                                  {"FDR10", 10},
                                                  {"FDR", 13.64F},
                                                  {"EDR", 25},
                                                  {"HDR", 50},
                                                  {"NDR", 100},
                                                  {"XDR", 200}}};

constexpr std::array<std::uint8_t, 5> widths{1, 2, 4, 8, 12};

std::string width_name(std::uint8_t width) {
    return width == 0 ? "??" : std::to_string(width) + "x";
}

// OpenSM 3.3.23 keeps the whole attribute but knows no speed above HDR. The offsets here are those
// of rdma-core's libibmad.

/// In bits, from the most significant bit of the first byte.
struct Field {
    unsigned offset;
    unsigned length;
};

constexpr Field capability_mask{160, 32};
constexpr Field link_width_active{248, 8};
constexpr Field link_speed_active{280, 4};
constexpr Field link_speed_extended_active_2{449, 2};
constexpr Field capability_mask_2{480, 16};
constexpr Field link_speed_extended_active{496, 4};

constexpr unsigned has_extended_speeds = 0x4000;
constexpr unsigned has_capability_mask_2 = 0x8000;
constexpr unsigned has_extended_speeds_2 = 0x0800;

unsigned read_field(const PortInfo& info, Field field) {
    const unsigned end = field.offset + field.length;
    std::uint64_t bytes = 0;
    for (unsigned byte = field.offset / 8; byte * 8 < end; ++byte)
        bytes = bytes << 8 | info.at(byte);
    return static_cast<unsigned>(bytes >> (-end % 8) & ((std::uint64_t{1} << field.length) - 1));
}

/// Each of these fields sets one bit, lowest first for `meanings`. Anything else is unknown.
template <typename Meaning>
Meaning one_of(unsigned code, std::initializer_list<Meaning> meanings) {
    for (unsigned bit = 1; const Meaning meaning : meanings) {
        if (code == bit) return meaning;
        bit <<= 1;
    }
    return Meaning{};
}

Speed decode_speed(unsigned speed, unsigned extended, bool is_fdr10) {
    return extended != 0
               ? one_of(extended, {Speed::Fdr, Speed::Edr, Speed::Hdr, Speed::Ndr})
               : one_of(speed, {Speed::Sdr, Speed::Ddr, is_fdr10 ? Speed::Fdr10 : Speed::Qdr});
}

std::uint8_t decode_width(unsigned width) {
    return one_of<std::uint8_t>(width, {1, 4, 8, 12, 2});
}

Speed decode_speed(const PortInfo& port, const PortInfo& capabilities, bool vendor_says_fdr10) {
    const unsigned mask = read_field(capabilities, capability_mask);
    unsigned extended = 0;
    if ((mask & has_extended_speeds) != 0) {
        const unsigned mask_2 =
            (mask & has_capability_mask_2) != 0 ? read_field(capabilities, capability_mask_2) : 0;
        const unsigned newest = read_field(port, link_speed_extended_active_2);
        if ((mask_2 & has_extended_speeds_2) != 0 && newest != 0)
            return one_of(newest, {Speed::Xdr});
        extended = read_field(port, link_speed_extended_active);
    }
    return decode_speed(read_field(port, link_speed_active), extended, vendor_says_fdr10);
}

}  // namespace

float Rate::gigabits() const {
    return static_cast<float>(width) *
           signallings.at(static_cast<std::size_t>(speed)).gigabits_at_width_one;
}

Rate slower_known(Rate one, Rate other) {
    if (!one.known() || !other.known()) return one.known() ? one : other;
    return one.gigabits() <= other.gigabits() ? one : other;
}

std::string to_string(Rate rate) {
    return width_name(rate.width).append(signallings.at(static_cast<std::size_t>(rate.speed)).name);
}

Rate parse_rate(std::string_view text) {
    for (const std::uint8_t width : widths) {
        const std::string prefix = width_name(width);
        if (!text.starts_with(prefix)) continue;
        const auto* found =
            std::ranges::find(signallings, text.substr(prefix.size()), &Signalling::name);
        if (found == signallings.end()) return {width, Speed::Unknown};
        return {width, static_cast<Speed>(found - signallings.begin())};
    }
    return {};
}

Rate decode_rate(const PortInfo& port, const PortInfo& capabilities, bool vendor_says_fdr10) {
    return {decode_width(read_field(port, link_width_active)),
            decode_speed(port, capabilities, vendor_says_fdr10)};
}

Rate decode_rate(unsigned width, unsigned speed, unsigned extended_speed, bool is_fdr10) {
    return {decode_width(width),
            is_fdr10 ? Speed::Fdr10 : decode_speed(speed, extended_speed, false)};
}

}  // namespace ibweave
