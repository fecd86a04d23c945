#pragma once

#include <string>
#include <string_view>

namespace ibweave {

/// `text` in double quotes, with control characters, quotes and bytes that are not UTF-8 escaped.
/// Descriptions come from hosts, so they reach a terminal or a log only through this.
std::string quote(std::string_view text);

}  // namespace ibweave
