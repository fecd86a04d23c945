#include "multicast/plain_tree.hpp"

#include <algorithm>

#include "multicast/switch_tree.hpp"

namespace ibweave {

MulticastTree plain_tree(const Fabric& fabric, std::span<const std::uint32_t> rank,
                         const Group& group) {
    const auto peer_rank = [&](const Link& link) {
        return link.leads_to_switch() ? rank[link.peer_switch] : no_index;
    };
    SwitchTree tree;
    std::vector<bool> hung(fabric.switch_count());
    for (SwitchIndex at : member_switches(fabric, group)) {
        while (rank[at] > 0 && !hung[at]) {
            const Link up = std::ranges::min(fabric.links_of(at), {}, peer_rank);
            tree.push_back(fabric.link_index(at, up.port));
            hung[at] = true;
            at = up.peer_switch;
        }
    }
    std::ranges::sort(tree, {}, [&](LinkIndex link) { return rank[fabric.links()[link].owner]; });
    return union_of_paths(fabric, group, tree);
}

}  // namespace ibweave
