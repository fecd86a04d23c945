#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ibweave {

/// `text` in double quotes, with control characters, quotes and bytes that are not UTF-8 escaped.
/// Descriptions come from hosts, so they reach a terminal or a log only through this.
std::string quote(std::string_view text);

/// The same without the quotes around it.
std::string escape(std::string_view text);

/// ASCII letters only.
std::string in_lower_case(std::string_view text);

/// `text` as a decimal number from `least` to `most`. Throws InputError that names `what`.
std::uint64_t parse_count(std::string_view text, std::string_view what, std::uint64_t least,
                          std::uint64_t most);

}  // namespace ibweave
