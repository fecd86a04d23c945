#pragma once

#include <algorithm>
#include <memory>
#include <utility>

namespace ibweave {

/// An array whose items have no value until they are written. Faulting pages in takes longer than
/// filling them, and this leaves it to the threads that fill them.
template <typename Item>
class LargeArray {
public:
    explicit LargeArray(std::size_t size) : size_(size), items_(new Item[size]) {}
    LargeArray(const LargeArray& other) : LargeArray(other.size_) {
        std::copy_n(other.data(), size_, data());
    }
    LargeArray(LargeArray&& other) noexcept
        : size_(std::exchange(other.size_, 0)), items_(std::move(other.items_)) {}
    LargeArray& operator=(LargeArray other) noexcept {
        std::swap(size_, other.size_);
        items_.swap(other.items_);
        return *this;
    }
    ~LargeArray() = default;

    std::size_t size() const { return size_; }
    Item* data() { return items_.get(); }
    const Item* data() const { return items_.get(); }
    Item& operator[](std::size_t index) { return items_[index]; }
    const Item& operator[](std::size_t index) const { return items_[index]; }

    bool operator==(const LargeArray& other) const {
        return std::equal(data(), data() + size_, other.data(), other.data() + other.size_);
    }

private:
    std::size_t size_;
    std::unique_ptr<Item[]> items_;  // NOLINT(modernize-avoid-c-arrays)
};

}  // namespace ibweave
