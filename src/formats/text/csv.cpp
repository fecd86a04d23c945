#include "formats/text/csv.hpp"

#include "formats/text/scanner.hpp"
#include "support/text.hpp"

namespace ibweave {

std::optional<std::vector<std::string>> split_csv(std::string_view line, char separator) {
    std::vector<std::string> cells(1);
    bool is_quoted = false;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (is_quoted && line.substr(at, 2) == "\"\"")
            cells.back() += line[at++];
        else if (line[at] == '"' && (is_quoted || trimmed(cells.back()).empty()))
            is_quoted = !is_quoted;
        else if (line[at] == separator && !is_quoted)
            cells.emplace_back();
        else
            cells.back() += line[at];
    }
    if (is_quoted) return std::nullopt;
    for (std::string& cell : cells) cell = std::string(trimmed(cell));
    return cells;
}

/// A spreadsheet would run a cell that begins like a formula, and some trim its spaces first.
std::string as_csv(std::string_view text) {
    std::string cell = text.find_first_of("=+-@ ") == 0 ? "\"'" : "\"";
    for (const char letter : escape(text)) cell.append(letter == '"' ? 2 : 1, letter);
    return cell + '"';
}

std::optional<std::size_t> find_column(const std::vector<std::string>& names,
                                       std::string_view name) {
    for (std::size_t column = 0; column < names.size(); ++column) {
        if (in_lower_case(names[column]) == in_lower_case(name)) return column;
    }
    return std::nullopt;
}

}  // namespace ibweave
