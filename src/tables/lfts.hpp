#pragma once

#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "fabric/identifiers.hpp"
#include "support/large_array.hpp"
#include "support/parallel.hpp"

namespace ibweave {

/// The entries that one MAD reads or writes.
inline constexpr unsigned lft_block_size = 64;

/// Every switch's linear forwarding table.
///
/// Routing and checking both look at one destination at a time, so the entries of one LID (a
/// column) lie together. A switch's own table (a row) is gathered only on the way out.
class Lfts {
public:
    /// Every entry starts as no_port.
    Lfts(SwitchIndex switch_count, Lid highest_lid, const Workers& workers = Workers(1));

    Lfts(const Lfts& other);
    Lfts(Lfts&&) = default;
    Lfts& operator=(const Lfts& other);
    Lfts& operator=(Lfts&&) = default;
    ~Lfts() = default;

    /// Equal tables that share each column with these until it is written. Changing them, and
    /// comparing the two, then costs only what differs. These must not be written afterwards.
    Lfts overlay() const;

    SwitchIndex switch_count() const { return switch_count_; }
    Lid highest_lid() const { return highest_lid_; }

    /// Each switch's output port for `lid`, which must not exceed highest_lid().
    /// An overlay copies a column that is asked for like this, so its readers use the const form.
    std::span<Port> column(Lid lid) {
        if (is_shared_[number(lid)] != 0) unshare(lid);
        return {columns_[number(lid)], switch_count_};
    }
    std::span<const Port> column(Lid lid) const { return {columns_[number(lid)], switch_count_}; }

    /// Takes over one column of tables for the same switches, which must not write it afterwards.
    /// An overlay shares it with them if both lie over the same tables.
    void take_column(Lid lid, const Lfts& from);

    /// `otherwise` for a LID past the table's end.
    std::span<const Port> column_or(Lid lid, std::span<const Port> otherwise) const {
        return lid <= highest_lid_ ? column(lid) : otherwise;
    }

    /// no_port for a LID past the table's end.
    Port entry(SwitchIndex owner, Lid lid) const {
        return lid <= highest_lid_ ? column(lid)[owner] : no_port;
    }

    /// A copy that ends at `highest`, with no_port for the LIDs that are new.
    Lfts up_to(Lid highest) const;

    /// Writes the tables of the switches from `first` on, one to each of `rows`, which must have
    /// room for LIDs 0 to highest_lid(). Fastest with some 64 rows at a time.
    void copy_rows(SwitchIndex first, std::span<std::uint8_t* const> rows) const;

    bool operator==(const Lfts& other) const;

private:
    Lfts() = default;
    void allocate(SwitchIndex switch_count, Lid highest_lid);
    void unshare(Lid lid);

    SwitchIndex switch_count_ = 0;
    Lid highest_lid_ = no_lid;

    // By LID. Threads may write different columns at once.
    std::vector<Port*> columns_;
    std::vector<std::uint8_t> is_shared_;
    std::vector<std::shared_ptr<std::vector<Port>>> copies_;  ///< Empty unless it is an overlay.

    std::shared_ptr<LargeArray<Port>> block_;  ///< The columns that no overlay has copied.
};

/// The LIDs that one switch sends by one port, in order.
std::vector<Lid> lids_by_port(const Lfts& lfts, SwitchIndex at, Port port);

inline bool are_equal(std::span<const Port> one, std::span<const Port> other) {
    return one.data() == other.data() || std::memcmp(one.data(), other.data(), one.size()) == 0;
}

/// Calls `visit(switch)` wherever two columns differ, which after a repair is hardly anywhere.
template <typename Visit>
void for_each_difference(std::span<const Port> one, std::span<const Port> other, Visit visit) {
    constexpr std::size_t stretch = 32;
    if (are_equal(one, other)) return;
    for (std::size_t first = 0; first < one.size(); first += stretch) {
        const std::size_t end = std::min(first + stretch, one.size());
        if (end == first + stretch && std::memcmp(&one[first], &other[first], stretch) == 0)
            continue;
        for (std::size_t at = first; at < end; ++at) {
            if (one[at] != other[at]) visit(static_cast<SwitchIndex>(at));
        }
    }
}

}  // namespace ibweave
