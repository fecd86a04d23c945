#pragma once

#include <random>
#include <utility>
#include <vector>

namespace ibweave {

/// Unlike std::shuffle, this gives one order for one seed with every standard library.
template <typename Item>
void shuffle_repeatably(std::vector<Item>& items, std::mt19937_64& random) {
    for (std::size_t left = items.size(); left > 1; --left) {
        std::swap(items[left - 1], items[random() % left]);
    }
}

}  // namespace ibweave
