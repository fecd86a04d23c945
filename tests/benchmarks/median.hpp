#pragma once

#include <algorithm>
#include <vector>

namespace ibweave::testing {

inline double median_of(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

}  // namespace ibweave::testing
