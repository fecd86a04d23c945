#include "tables/memory.hpp"

namespace ibweave {

Jacks jacks_of(const Fabric& fabric, const MulticastTree& tree) {
    Jacks jacks;
    jacks.reserve(tree.size());
    for (const auto& [owner, port] : tree) jacks.emplace_back(fabric.switches()[owner].guid, port);
    return jacks;
}

MulticastTree tree_on(const Fabric& fabric, const Jacks& jacks) {
    MulticastTree tree;
    for (const auto& [guid, port] : jacks) {
        const auto at = fabric.find_switch(guid);
        if (at && number(port) <= fabric.switches()[*at].port_count) tree.push_back({*at, port});
    }
    sort_and_drop_repeats(tree);
    return tree;
}

}  // namespace ibweave
