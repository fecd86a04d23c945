#pragma once

#include "fabric/grid.hpp"
#include "network/send_schedule.hpp"

#include <iosfwd>
#include <optional>
#include <string>

namespace ibweave {

void write_schedule(std::ostream& output, const Fabric& fabric,
                    const std::optional<Embedding>& grid, const SendSchedule& schedule);

/// Reads it as it stands, sound or not. Throws InputError.
SendSchedule read_schedule(std::istream& input, const std::string& file_name, const Fabric& fabric,
                           const std::optional<Embedding>& grid);

}  // namespace ibweave
