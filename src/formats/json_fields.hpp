#pragma once

#include "formats/json_input.hpp"
#include "tables/multicast_tables.hpp"

namespace ibweave {

inline constexpr unsigned largest_service_level = 15;

/// Throws InputError unless `value` is a version from 1 to `newest`.
void require_known_version(const JsonValue& value, unsigned newest);

Guid read_guid(const JsonValue& value);
Lid read_multicast_lid(const JsonValue& value);
double read_weight(const JsonValue& value);
GroupMode read_mode(const JsonValue& value);
std::string_view to_string(GroupMode mode);

}  // namespace ibweave
