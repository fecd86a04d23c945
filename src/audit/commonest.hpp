#pragma once

#include <algorithm>
#include <map>

namespace ibweave {

/// Of equally common values, the greatest. There must be one.
template <typename Value>
Value commonest(const std::map<Value, unsigned>& counts) {
    return std::max_element(
               counts.rbegin(), counts.rend(),
               [](const auto& one, const auto& other) { return one.second < other.second; })
        ->first;
}

}  // namespace ibweave
