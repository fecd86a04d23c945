#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

namespace ibweave {

/// For std::free. Past a few megabytes it asks for huge pages. Throws std::bad_alloc.
void* allocate_large(std::size_t bytes);

/// An array whose items have no value until they are written. Faulting pages in takes longer than
/// filling them, and this leaves it to the threads that fill them.
template <typename Item>
class LargeArray {
public:
    explicit LargeArray(std::size_t size)
        : size_(size), items_(static_cast<Item*>(allocate_large(size * sizeof(Item))), std::free) {}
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
    Item& operator[](std::size_t index) { return data()[index]; }
    const Item& operator[](std::size_t index) const { return data()[index]; }

    bool operator==(const LargeArray& other) const {
        return std::equal(data(), data() + size_, other.data(), other.data() + other.size_);
    }

private:
    std::size_t size_;
    std::unique_ptr<Item, void (*)(void*)> items_;
};

}  // namespace ibweave
