#pragma once

#include <istream>
#include <span>
#include <string>

#include "formats/text/port_names.hpp"
#include "traffic/workload.hpp"

namespace ibweave {

inline constexpr std::uint32_t most_message_flits = 1U << 24;

/// Lines of `CYCLE SOURCE DESTINATION BYTES`, with `group NAME` as a destination too. Throws
/// InputError with the line and the cause.
Workload read_messages(std::istream& input, const std::string& file_name, const PortNames& names,
                       std::span<const Group> groups, unsigned flit_bytes);

}  // namespace ibweave
