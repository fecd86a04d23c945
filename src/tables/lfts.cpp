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

void copy_square(Port* const* columns, std::size_t first, std::uint8_t* const* rows,
                 std::size_t lid) {
    std::array<Bytes, square> bytes;
    for (std::size_t line = 0; line < square; ++line)
        std::memcpy(&bytes[line], columns[lid + line] + first, square);
    transpose(bytes);
    for (std::size_t line = 0; line < square; ++line)
        std::memcpy(rows[line] + lid, &bytes[line], square);
}

}  // namespace

Lfts::Lfts(SwitchIndex switch_count, Lid highest_lid, const Workers& workers) {
    allocate(switch_count, highest_lid);
    workers.for_each_range(block_->size(), 1 << 20,
                           [&](std::size_t first, std::size_t end, unsigned) {
                               std::fill_n(block_->data() + first, end - first, no_port);
                           });
}

Lfts::Lfts(const Lfts& other) : Lfts(other.up_to(other.highest_lid_)) {}

Lfts& Lfts::operator=(const Lfts& other) {
    *this = Lfts(other);
    return *this;
}

void Lfts::allocate(SwitchIndex switch_count, Lid highest_lid) {
    switch_count_ = switch_count;
    highest_lid_ = highest_lid;
    columns_.resize(number(highest_lid) + 1);
    is_shared_.resize(columns_.size());
    block_ = std::make_shared<LargeArray<Port>>(columns_.size() * switch_count);
    for (std::size_t lid = 0; lid < columns_.size(); ++lid)
        columns_[lid] = block_->data() + lid * switch_count;
}

Lfts Lfts::overlay() const {
    Lfts later;
    later.switch_count_ = switch_count_;
    later.highest_lid_ = highest_lid_;
    later.columns_ = columns_;
    later.is_shared_.assign(columns_.size(), 1);
    later.copies_ = copies_;
    later.copies_.resize(columns_.size());
    later.block_ = block_;
    return later;
}

void Lfts::take_column(Lid lid, const Lfts& from) {
    if (copies_.empty() || block_ != from.block_) {
        std::ranges::copy(from.column(lid), column(lid).begin());
        return;
    }
    columns_[number(lid)] = from.columns_[number(lid)];
    copies_[number(lid)] = from.copies_.empty() ? nullptr : from.copies_[number(lid)];
    is_shared_[number(lid)] = 1;
}

void Lfts::unshare(Lid lid) {
    Port*& entries = columns_[number(lid)];
    copies_[number(lid)] = std::make_shared<std::vector<Port>>(entries, entries + switch_count_);
    entries = copies_[number(lid)]->data();
    is_shared_[number(lid)] = 0;
}

Lfts Lfts::up_to(Lid highest) const {
    Lfts copy;
    copy.allocate(switch_count_, highest);
    for (std::size_t lid = 0; lid < copy.columns_.size(); ++lid) {
        if (lid < columns_.size())
            std::copy_n(columns_[lid], switch_count_, copy.columns_[lid]);
        else
            std::fill_n(copy.columns_[lid], switch_count_, no_port);
    }
    return copy;
}

bool Lfts::operator==(const Lfts& other) const {
    return switch_count_ == other.switch_count_ &&
           std::ranges::equal(columns_, other.columns_, [&](const Port* one, const Port* two) {
               return are_equal({one, switch_count_}, {two, switch_count_});
           });
}

void Lfts::copy_rows(SwitchIndex first, std::span<std::uint8_t* const> rows) const {
    const std::size_t lid_count = std::size_t{number(highest_lid_)} + 1;
    const std::size_t lids_in_squares = lid_count - lid_count % square;
    const std::size_t rows_in_squares = rows.size() - rows.size() % square;
    // A band is one cache line of each row. No processor guesses the columns' stride in time.
    constexpr std::size_t band = cache_line;
    for (std::size_t start = 0; start < lids_in_squares; start += band) {
        const std::size_t end = std::min(start + band, lids_in_squares);
        for (std::size_t lid = end; lid < std::min(end + band, lid_count); ++lid) {
            __builtin_prefetch(columns_[lid] + first);
            __builtin_prefetch(columns_[lid] + first + rows.size() - 1);
        }
        for (std::size_t row = 0; row < rows_in_squares; row += square) {
            for (std::size_t lid = start; lid < end; lid += square)
                copy_square(columns_.data(), first + row, &rows[row], lid);
        }
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t lid = row < rows_in_squares ? lids_in_squares : 0; lid < lid_count; ++lid)
            rows[row][lid] = static_cast<std::uint8_t>(columns_[lid][first + row]);
    }
}

/// Each entry is in a cache line of its own. Without a branch on it, many are fetched at once.
std::vector<Lid> lids_by_port(const Lfts& lfts, SwitchIndex at, Port port) {
    std::vector<Lid> found(number(lfts.highest_lid()) + 1);
    std::size_t count = 0;
    for (Lid lid{1}; lid <= lfts.highest_lid(); lid = lid + 1) {
        found[count] = lid;
        count += lfts.column(lid)[at] == port ? 1 : 0;
    }
    found.resize(count);
    return found;
}

}  // namespace ibweave
