#pragma once

#include <fmt/format.h>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

namespace ibweave {

enum class Guid : std::uint64_t {};
enum class Lid : std::uint16_t {};
enum class Port : std::uint8_t {};
enum class Vl : std::uint8_t {};

/// The number behind an identifier, at least as wide as `unsigned` so that it prints as a number.
template <typename Identifier, typename = std::enable_if_t<std::is_enum_v<Identifier>>>
constexpr auto number(Identifier identifier) {
    using Wide = std::common_type_t<std::underlying_type_t<Identifier>, unsigned>;
    return static_cast<Wide>(identifier);
}

constexpr Lid operator+(Lid lid, unsigned offset) {
    return static_cast<Lid>(number(lid) + offset);
}

inline constexpr Lid no_lid{0};
inline constexpr Lid last_unicast_lid{0xBFFF};
inline constexpr Lid first_multicast_lid{0xC000};
inline constexpr Lid last_multicast_lid{0xFFFE};
inline constexpr unsigned multicast_lid_count = 16'383;
inline constexpr unsigned largest_lmc = 7;

constexpr unsigned mft_entry_of(Lid lid) {
    return number(lid) - number(first_multicast_lid);
}

inline constexpr Port management_port{0};
inline constexpr Port last_port{254};
inline constexpr Port no_port{255};

/// Positions in a Fabric's arrays. They mean nothing in another Fabric.
using SwitchIndex = std::uint32_t;
using EndpointIndex = std::uint32_t;
using LinkIndex = std::uint32_t;
inline constexpr std::uint32_t no_index = std::numeric_limits<std::uint32_t>::max();

/// By switch: its place in a total order of the switches.
using Ranks = std::vector<std::uint32_t>;

inline std::string to_string(Guid guid) {
    return fmt::format("{:#018x}", number(guid));
}

}  // namespace ibweave
