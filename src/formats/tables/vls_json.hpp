#pragma once

#include <nlohmann/json_fwd.hpp>

#include "formats/text/json_input.hpp"
#include "tables/vl_assignment.hpp"

namespace ibweave {

/// As tables.json and the state file both hold them. Reading throws InputError.
nlohmann::ordered_json stored_vls(const VlSnapshot& record);
VlSnapshot read_vls(const JsonValue& stored);

}  // namespace ibweave
