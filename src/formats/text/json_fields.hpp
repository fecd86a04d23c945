#pragma once

#include "formats/text/json_input.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

inline constexpr unsigned largest_sl = 15;

/// Throws InputError unless `value` is a version from 1 to `newest`.
void require_known_version(const JsonValue& value, unsigned newest);

Guid read_guid(const JsonValue& value);
Lid read_multicast_lid(const JsonValue& value);
double read_weight(const JsonValue& value);
GroupMode read_mode(const JsonValue& value);
std::string_view to_string(GroupMode mode);

}  // namespace ibweave
