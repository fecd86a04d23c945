#pragma once

#include <bit>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "network/parameters.hpp"

namespace ibweave {

/// A list that is added to without a branch, for conditions that no processor could predict.
template <class Item>
class Batch {
public:
    Batch() = default;
    Batch(Batch&&) noexcept = default;
    Batch& operator=(Batch&&) noexcept = default;

    void add(Item item) { add_if(true, item); }
    void add_if(bool is_wanted, Item item) {
        if (end_ == std::to_address(room_.end())) [[unlikely]]
            grow();
        *end_ = item;
        end_ += static_cast<std::size_t>(is_wanted);
    }

    /// These two are valid until the next addition. The second empties the list.
    std::span<const Item> items() const { return {room_.data(), end_}; }
    std::span<const Item> take() { return {room_.data(), std::exchange(end_, room_.data())}; }

private:
    [[gnu::noinline]] void grow() {
        const std::size_t size = room_.size();
        room_.resize(2 * size + 1);
        end_ = &room_[size];
    }

    std::vector<Item> room_;
    Item* end_ = room_.data();
};

/// Events of one kind in the next few cycles, each cycle's in the order of their adding.
template <class Event>
class Wheel {
public:
    explicit Wheel(unsigned longest_delay = 0)
        : slots_(std::bit_ceil(longest_delay + 1)), mask_(slots_.size() - 1) {}

    void add(Time time, Event event) { add_if(true, time, event); }
    void add_if(bool happens, Time time, Event event) {
        slots_[time & mask_].add_if(happens, event);
        pending_ += static_cast<std::size_t>(happens);
    }

    /// For a cycle that has no events yet. It leaves `events` empty.
    void add_all(Time time, Batch<Event>& events) {
        pending_ += events.items().size();
        std::swap(slots_[time & mask_], events);
    }

    /// The result is valid until the next addition for that cycle.
    std::span<const Event> take(Time now) {
        const std::span<const Event> due = slots_[now & mask_].take();
        pending_ -= due.size();
        return due;
    }

    bool is_empty() const { return pending_ == 0; }

private:
    std::vector<Batch<Event>> slots_;
    Time mask_;
    std::size_t pending_ = 0;
};

}  // namespace ibweave
