#pragma once

#include <bit>
#include <vector>

#include "fabric/fabric.hpp"

namespace ibweave {

/// A packet that came over the link `in` leaves the next switch by the port `out`.
struct Turn {
    LinkIndex in = no_index;
    Port out{};
    Vl in_vl{};
    Vl out_vl{};

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparison.
    auto operator<=>(const Turn&) const = default;
};

/// A set of turns, one bit each. These are the edges of the channel dependency graph.
class TurnSet {
public:
    using Word = std::uint64_t;
    static constexpr unsigned word_bits = 64;

    explicit TurnSet(const Fabric& fabric, unsigned vls = 1);

    unsigned vls() const { return vls_; }
    unsigned words_per_link() const { return words_per_link_; }

    bool contains(Turn turn) const { return (words_[word_of(turn)] & bit_of(turn)) != 0; }
    void insert(Turn turn) { words_[word_of(turn)] |= bit_of(turn); }
    /// False if it was there, or if no switch has such a port.
    bool insert_if_new(Turn turn) {
        if (number(turn.out) / word_bits >= words_per_link_ || contains(turn)) return false;
        insert(turn);
        return true;
    }
    void erase(Turn turn) { words_[word_of(turn)] &= ~bit_of(turn); }
    void insert_all(const TurnSet& other);

    /// A view that inner loops can keep in registers.
    struct FirstVl {
        Word* words;
        std::size_t words_per_link;

        void insert_if_room(LinkIndex in, Port out) const {
            const std::size_t word = number(out) / word_bits;
            if (word < words_per_link) words[in * words_per_link + word] |= bit_of({in, out});
        }
    };
    FirstVl first_vl() { return {words_.data(), words_per_link_}; }

    /// The ports that follow the link `in`, one bit each.
    std::span<const Word> ports_after(LinkIndex in, Vl in_vl, Vl out_vl) const {
        return {&words_[word_of({in, Port{}, in_vl, out_vl})], words_per_link_};
    }

    /// Calls `visit(turn)` for each turn out of one VL of the link `in`.
    template <typename Visit>
    void for_each_after(LinkIndex in, Vl vl, Visit visit) const {
        for (unsigned next = 0; next < vls_; ++next) {
            Turn turn{in, Port{}, vl, static_cast<Vl>(next)};
            const std::size_t first = word_of(turn);
            for (std::size_t word = 0; word < words_per_link_; ++word) {
                for (auto bits = words_[first + word]; bits != 0; bits &= bits - 1) {
                    turn.out = static_cast<Port>(word * word_bits + std::countr_zero(bits));
                    visit(turn);
                }
            }
        }
    }

    bool operator==(const TurnSet&) const = default;

private:
    std::size_t word_of(Turn turn) const {
        const std::size_t plane = number(turn.in_vl) * vls_ + number(turn.out_vl);
        return (plane * links_ + turn.in) * words_per_link_ + number(turn.out) / word_bits;
    }
    static Word bit_of(Turn turn) { return Word{1} << number(turn.out) % word_bits; }

    unsigned vls_;
    LinkIndex links_;
    unsigned words_per_link_;
    std::vector<Word> words_;
};

}  // namespace ibweave
