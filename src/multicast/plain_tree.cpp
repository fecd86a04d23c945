#include "multicast/plain_tree.hpp"

#include <algorithm>

#include "multicast/switch_tree.hpp"

namespace ibweave {

MulticastTree plain_tree(const Fabric& fabric, const SwitchGraph& graph,
                         std::span<const std::uint32_t> rank, const Group& group) {
    const auto peer_rank = [&](const Bundle& bundle) { return rank[bundle.peer]; };
    SwitchTree tree;
    std::vector<bool> hung(fabric.switch_count());
    for (SwitchIndex at : member_switches(fabric, group)) {
        while (rank[at] > 0 && !hung[at]) {
            const Bundle up = std::ranges::min(graph.neighbours(at), {}, peer_rank);
            tree.push_back(graph.links(up).front());
            hung[at] = true;
            at = up.peer;
        }
    }
    std::ranges::sort(tree, {}, [&](LinkIndex link) { return rank[fabric.links()[link].owner]; });
    return union_of_paths(fabric, group, tree);
}

}  // namespace ibweave
