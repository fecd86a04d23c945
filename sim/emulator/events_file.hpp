#pragma once

#include <istream>
#include <span>
#include <string>
#include <vector>

#include "emulator/part_names.hpp"
#include "emulator/world.hpp"

namespace ibweave {

inline constexpr std::size_t most_moments = 1'000'000;

/// Throws InputError with the line and the cause.
std::vector<Moment> read_events(std::istream& input, const std::string& file_name,
                                const PartNames& names, std::span<const Group> groups);

/// The line that read_events takes for `event`.
std::string spell(const Event& event, const World& world);

}  // namespace ibweave
