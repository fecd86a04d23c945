#include "fabric/rate.hpp"

#include <algorithm>
#include <array>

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

}  // namespace ibweave
