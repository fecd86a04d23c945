#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>
#include <utility>
#include <vector>

namespace ibweave {

/// The numbers below `count`.
inline std::vector<std::uint32_t> indices(std::size_t count) {
    std::vector<std::uint32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

/// The same, sorted stably by `key`.
template <typename Compare = std::ranges::less, typename Key>
std::vector<std::uint32_t> sorted_indices(std::size_t count, Compare compare, Key key) {
    std::vector<std::uint32_t> order = indices(count);
    std::ranges::stable_sort(order, compare, key);
    return order;
}

template <typename Item>
void sort_and_drop_repeats(std::vector<Item>& items) {
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

/// Adds the item to a sorted list, or takes it out.
template <typename Item>
void set_sorted(std::vector<Item>& items, const Item& item, bool is_in) {
    const auto place = std::ranges::lower_bound(items, item);
    const bool was_in = place != items.end() && *place == item;
    if (is_in && !was_in) items.insert(place, item);
    if (was_in && !is_in) items.erase(place);
}

/// Turns a list of the numbers 0 to n - 1 into each number's place in it, and back.
inline std::vector<std::uint32_t> inverse_permutation(std::span<const std::uint32_t> permutation) {
    std::vector<std::uint32_t> inverse(permutation.size());
    for (std::uint32_t place = 0; place < permutation.size(); ++place)
        inverse[permutation[place]] = place;
    return inverse;
}

/// Unlike std::shuffle, this gives one order for one seed with every standard library.
template <typename Item>
void shuffle_repeatably(std::vector<Item>& items, std::mt19937_64& random) {
    for (std::size_t unplaced = items.size(); unplaced > 1; --unplaced)
        std::swap(items[unplaced - 1], items[random() % unplaced]);
}

}  // namespace ibweave
