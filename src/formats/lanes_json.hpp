#pragma once

#include <nlohmann/json_fwd.hpp>

#include "formats/json_input.hpp"
#include "tables/lanes.hpp"

namespace ibweave {

/// As tables.json and the state file both hold them. Reading throws InputError.
nlohmann::ordered_json stored_lanes(const LaneRecord& record);
LaneRecord read_lanes(const JsonValue& stored);

}  // namespace ibweave
