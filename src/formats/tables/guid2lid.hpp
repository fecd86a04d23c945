#pragma once

#include <iosfwd>
#include <string>

#include "tables/lid_map.hpp"

namespace ibweave {

inline constexpr const char* guid2lid_name = "guid2lid";

/// OpenSM's record of each port's first and last LID. Throws InputError.
LidRecords read_guid2lid(std::istream& input, const std::string& file_name);
void write_guid2lid(std::ostream& output, const LidRecords& records);

}  // namespace ibweave
