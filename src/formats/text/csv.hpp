#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibweave {

/// The cells of one line, without the quotes and blanks around them. Nothing if a quote is not
/// closed.
std::optional<std::vector<std::string>> split_csv(std::string_view line, char separator = ',');

/// One cell, in quotes and safe to print, that a spreadsheet takes for text.
std::string as_csv(std::string_view text);

/// Where a row of column names has `name`, in any letter case.
std::optional<std::size_t> find_column(const std::vector<std::string>& names,
                                       std::string_view name);

}  // namespace ibweave
