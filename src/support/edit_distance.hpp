#pragma once

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

namespace ibweave {

/// A word that is no further than this from another is taken for a misspelling of it.
inline constexpr std::size_t most_typos = 2;

/// The letters to insert, delete or replace to turn one word into the other.
inline std::size_t edit_distance(std::string_view one, std::string_view other) {
    std::vector<std::size_t> row(other.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : one) {
        std::size_t diagonal = row[0]++;
        for (std::size_t at = 0; at < other.size(); ++at) {
            const std::size_t replaced = diagonal + (letter == other[at] ? 0 : 1);
            diagonal =
                std::exchange(row[at + 1], std::min({replaced, row[at] + 1, row[at + 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace ibweave
