#include "tables/unicast_tables.hpp"

#include <algorithm>

namespace ibweave {

UnicastTables::UnicastTables(SwitchIndex switch_count, Lid highest_lid)
    : switch_count_(switch_count),
      highest_lid_(highest_lid),
      entries_(start_of(highest_lid) + switch_count, no_port) {}

void UnicastTables::copy_rows(SwitchIndex first, std::span<std::uint8_t* const> rows) const {
    // A band of columns stays in the cache while each row takes its bytes from it.
    constexpr std::size_t band = 64;
    const std::size_t lid_count = std::size_t{number(highest_lid_)} + 1;
    const std::size_t stride = switch_count_;
    for (std::size_t start = 0; start < lid_count; start += band) {
        const std::size_t end = std::min(start + band, lid_count);
        const Port* source = entries_.data() + first;
        for (std::uint8_t* row : rows) {
            for (std::size_t lid = start; lid < end; ++lid) {
                row[lid] = static_cast<std::uint8_t>(source[lid * stride]);
            }
            ++source;
        }
    }
}

}  // namespace ibweave
