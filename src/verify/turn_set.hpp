#pragma once

#include <bit>
#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

/// A packet that came over the link `in` leaves the next switch by the port `out`.
struct Turn {
    LinkIndex in = no_index;
    Port out{};
};

/// A set of turns, one bit each. These are the edges of the channel dependency graph.
class TurnSet {
public:
    explicit TurnSet(const Fabric& fabric);

    /// Whether a port number is small enough to be stored. Every port of the fabric is.
    bool has_room_for(Port port) const { return number(port) < words_per_link_ * word_bits; }

    bool contains(Turn turn) const { return (words_[word_of(turn)] & bit_of(turn)) != 0; }
    void insert(Turn turn) { words_[word_of(turn)] |= bit_of(turn); }
    void erase(Turn turn) { words_[word_of(turn)] &= ~bit_of(turn); }
    void insert_all(const TurnSet& other);

    /// Calls `visit(port)` for each turn out of the link `in`.
    template <typename Visit>
    void for_each_after(LinkIndex in, Visit visit) const {
        for (std::size_t word = 0; word < words_per_link_; ++word) {
            for (auto bits = words_[std::size_t{in} * words_per_link_ + word]; bits != 0;
                 bits &= bits - 1) {
                visit(static_cast<Port>(word * word_bits + std::countr_zero(bits)));
            }
        }
    }

private:
    static constexpr unsigned word_bits = 64;

    std::size_t word_of(Turn turn) const {
        return std::size_t{turn.in} * words_per_link_ + number(turn.out) / word_bits;
    }
    static std::uint64_t bit_of(Turn turn) {
        return std::uint64_t{1} << number(turn.out) % word_bits;
    }

    unsigned words_per_link_;
    std::vector<std::uint64_t> words_;
};

}  // namespace ibweave
