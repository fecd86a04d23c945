#pragma once

#include <algorithm>
#include <vector>

namespace ibweave {

template <typename Item>
void sort_and_drop_repeats(std::vector<Item>& items) {
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace ibweave
