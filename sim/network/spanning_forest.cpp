#include "network/spanning_forest.hpp"

namespace ibweave {

SpanningForest::SpanningForest(const Fabric& fabric, std::span<const SwitchIndex> roots,
                               const std::function<bool(LinkIndex)>& is_alive)
    : fabric_(fabric), root_(fabric.switch_count(), no_index), from_parent_(root_) {
    for (const SwitchIndex root : roots) {
        if (root_[root] != no_index) continue;
        root_[root] = root;
        std::vector<SwitchIndex> found{root};
        for (std::size_t next = 0; next < found.size(); ++next) {
            for (const Link& link : fabric.links_of(found[next])) {
                const LinkIndex index = fabric.link_index(link.owner, link.port);
                if (!link.leads_to_switch() || root_[link.peer_switch] != no_index ||
                    !is_alive(index))
                    continue;
                root_[link.peer_switch] = root;
                from_parent_[link.peer_switch] = index;
                found.push_back(link.peer_switch);
            }
        }
    }
}

LinkIndex SpanningForest::towards(SwitchIndex at, SwitchIndex target) const {
    for (LinkIndex link = from_parent_[target]; link != no_index;
         link = from_parent_[fabric_.links()[link].owner]) {
        if (fabric_.links()[link].owner == at) return link;
    }
    return fabric_.reverse(from_parent_[at]);
}

}  // namespace ibweave
