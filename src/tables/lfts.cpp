#include "tables/lfts.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace ibweave {

namespace {

constexpr std::size_t square = 16;
using Bytes = std::uint8_t __attribute__((vector_size(square)));

/// Eight bytes of each in turn, from the `first` on. Compilers make one instruction of it.
template <std::size_t first>
Bytes interleave(Bytes one, Bytes other) {
    return [&]<std::size_t... place>(std::index_sequence<place...>) {
        return Bytes{(place % 2 == 0 ? one : other)[first + place / 2]...};
    }
    (std::make_index_sequence<square>());
}

/// Interleaving the two halves moves one bit of the row number into the column number, and one the
/// other way. Four times over, that is a transposition.
void transpose(std::array<Bytes, square>& rows) {
    for (int round = 0; round < 4; ++round) {
        const std::array<Bytes, square> old = rows;
        for (std::size_t row = 0; row < square / 2; ++row) {
            const Bytes one = old[row];
            const Bytes other = old[row + square / 2];
            rows[2 * row] = interleave<0>(one, other);
            rows[2 * row + 1] = interleave<square / 2>(one, other);
        }
    }
}

void copy_square(const Port* columns, std::size_t stride, std::uint8_t* const* rows,
                 std::size_t lid) {
    std::array<Bytes, square> bytes;
    for (std::size_t line = 0; line < square; ++line)
        std::memcpy(&bytes[line], columns + line * stride, square);
    transpose(bytes);
    for (std::size_t line = 0; line < square; ++line)
        std::memcpy(rows[line] + lid, &bytes[line], square);
}

}  // namespace

Lfts::Lfts(SwitchIndex switch_count, Lid highest_lid, const Workers& workers)
    : switch_count_(switch_count),
      highest_lid_(highest_lid),
      entries_(start_of(highest_lid) + switch_count) {
    workers.for_each_range(entries_.size(), 1 << 20,
                           [&](std::size_t first, std::size_t end, unsigned) {
                               std::fill_n(&entries_[first], end - first, no_port);
                           });
}

Lfts Lfts::up_to(Lid highest) const {
    Lfts copy(switch_count_, highest);
    std::copy_n(entries_.data(), std::min(entries_.size(), copy.entries_.size()),
                copy.entries_.data());
    return copy;
}

void Lfts::copy_rows(SwitchIndex first, std::span<std::uint8_t* const> rows) const {
    const std::size_t lid_count = std::size_t{number(highest_lid_)} + 1;
    const std::size_t lids_in_squares = lid_count - lid_count % square;
    const std::size_t rows_in_squares = rows.size() - rows.size() % square;
    const Port* source = entries_.data() + first;
    // A band is one cache line of each row. No processor guesses the columns' stride in time.
    constexpr std::size_t band = cache_line;
    for (std::size_t start = 0; start < lids_in_squares; start += band) {
        const std::size_t end = std::min(start + band, lids_in_squares);
        for (std::size_t lid = end; lid < std::min(end + band, lid_count); ++lid) {
            __builtin_prefetch(source + lid * switch_count_);
            __builtin_prefetch(source + lid * switch_count_ + rows.size() - 1);
        }
        for (std::size_t row = 0; row < rows_in_squares; row += square) {
            for (std::size_t lid = start; lid < end; lid += square)
                copy_square(source + lid * switch_count_ + row, switch_count_, &rows[row], lid);
        }
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t lid = row < rows_in_squares ? lids_in_squares : 0; lid < lid_count; ++lid)
            rows[row][lid] = static_cast<std::uint8_t>(source[lid * switch_count_ + row]);
    }
}

}  // namespace ibweave
