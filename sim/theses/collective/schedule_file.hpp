#pragma once

#include "fabric/grid.hpp"
#include "network/send_schedule.hpp"

#include <iosfwd>
#include <string>

namespace ibweave {

void write_schedule(std::ostream& output, const Fabric& fabric, const Embedding& embedding,
                    const SendSchedule& schedule);

/// Reads it as it stands, sound or not. Throws InputError.
SendSchedule read_schedule(std::istream& input, const std::string& file_name, const Fabric& fabric,
                           const Grid& grid);

}  // namespace ibweave
