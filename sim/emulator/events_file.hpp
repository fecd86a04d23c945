#pragma once

#include <istream>
#include <span>
#include <string>
#include <vector>

#include "emulator/emulated_fabric.hpp"
#include "emulator/part_names.hpp"

namespace ibweave {

inline constexpr std::size_t most_batches = 1'000'000;

/// Throws InputError with the line and the cause.
std::vector<EventBatch> read_events(std::istream& input, const std::string& file_name,
                                    const PartNames& names, std::span<const Group> groups);

/// The line that read_events takes for `event`.
std::string spell(const Event& event, const EmulatedFabric& emulated);

}  // namespace ibweave
