#include "verify/rewrites.hpp"

#include <algorithm>
#include <cstring>

namespace ibweave {

namespace {

bool has_cable(const Fabric& fabric, SwitchIndex at, Port port) {
    const auto links = fabric.links_of(at);
    return number(port) < links.size() &&
           (links[number(port)].leads_to_switch() || links[number(port)].leads_to_endpoint());
}

/// Calls `visit(switch)` wherever two columns differ, which after a repair is hardly anywhere.
template <typename Visit>
void for_each_difference(std::span<const Port> one, std::span<const Port> other, Visit visit) {
    constexpr std::size_t stretch = 32;
    for (std::size_t first = 0; first < one.size(); first += stretch) {
        const std::size_t end = std::min(first + stretch, one.size());
        if (end == first + stretch && std::memcmp(&one[first], &other[first], stretch) == 0)
            continue;
        for (std::size_t at = first; at < end; ++at) {
            if (one[at] != other[at]) visit(static_cast<SwitchIndex>(at));
        }
    }
}

}  // namespace

Rewrites count_rewrites(const Fabric& fabric, const UnicastTables& before,
                        const UnicastTables& after, std::span<const Lid> revised) {
    constexpr unsigned entries_per_block = 64;
    const std::vector<Port> nothing(fabric.switch_count(), no_port);
    Rewrites rewrites;
    std::vector<unsigned> last_block(fabric.switch_count(), no_index);
    for (const Lid lid : revised) {
        const std::span<const Port> was = before.column_or(lid, nothing);
        const std::span<const Port> is = after.column_or(lid, nothing);
        const unsigned block = number(lid) / entries_per_block;
        for_each_difference(was, is, [&](SwitchIndex at) {
            ++rewrites.entries;
            if (std::exchange(last_block[at], block) != block) ++rewrites.blocks;
            if (was[at] == no_port || is[at] == no_port) return;
            ++rewrites.rerouted;
            if (!has_cable(fabric, at, was[at])) ++rewrites.forced;
        });
    }
    return rewrites;
}

std::uint64_t count_changed_masks(const MulticastTree& before, const MulticastTree& after) {
    MulticastTree differing;
    std::ranges::set_symmetric_difference(before, after, std::back_inserter(differing));
    const auto on_one_switch = [](SwitchPort one, SwitchPort other) {
        return one.owner == other.owner;
    };
    return std::unique(differing.begin(), differing.end(), on_one_switch) - differing.begin();
}

}  // namespace ibweave
