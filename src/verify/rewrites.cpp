#include "verify/rewrites.hpp"

#include <algorithm>
#include <cstring>

namespace ibweave {

Rewrites count_rewrites(const Fabric& fabric, const UnicastTables& before,
                        const UnicastTables& after) {
    constexpr unsigned entries_per_block = 64;
    const auto has_cable = [&](SwitchIndex at, Port port) {
        const auto links = fabric.links_of(at);
        return number(port) < links.size() &&
               (links[number(port)].leads_to_switch() || links[number(port)].leads_to_endpoint());
    };
    Rewrites rewrites;
    std::vector<unsigned> last_block(fabric.switch_count(), no_index);
    const auto [lower, higher] = std::minmax({before.highest_lid(), after.highest_lid()});
    for (Lid lid{1}; lid <= higher; lid = lid + 1) {
        if (lid <= lower && std::memcmp(before.column(lid).data(), after.column(lid).data(),
                                        last_block.size()) == 0)
            continue;
        const unsigned block = number(lid) / entries_per_block;
        for (SwitchIndex at = 0; at < last_block.size(); ++at) {
            const Port was = before.entry(at, lid);
            const Port is = after.entry(at, lid);
            if (was == is) continue;
            ++rewrites.entries;
            if (std::exchange(last_block[at], block) != block) ++rewrites.blocks;
            if (was == no_port || is == no_port) continue;
            ++rewrites.rerouted;
            if (!has_cable(at, was)) ++rewrites.forced;
        }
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
