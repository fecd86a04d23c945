#pragma once

#include <array>
#include <string>
#include <string_view>

namespace ibweave::testing {

inline constexpr std::array<std::string_view, 4> reader_families{"topology", "tables", "json",
                                                                 "lists"};

/// Gives `bytes` to each reader of a family, with the sample fabric where it needs one, and uses
/// the result as the command would. Returns how many of them took it. A refusal is no failure; any
/// other exception goes to the caller.
unsigned try_readers(std::string_view family, const std::string& bytes);

}  // namespace ibweave::testing
