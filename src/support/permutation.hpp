#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ibweave {

/// Turns a list of the numbers 0 to n - 1 into each number's place in it, and back.
inline std::vector<std::uint32_t> inverse_permutation(std::span<const std::uint32_t> permutation) {
    std::vector<std::uint32_t> inverse(permutation.size());
    for (std::uint32_t place = 0; place < permutation.size(); ++place) {
        inverse[permutation[place]] = place;
    }
    return inverse;
}

}  // namespace ibweave
