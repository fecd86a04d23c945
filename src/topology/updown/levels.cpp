#include "topology/updown/levels.hpp"

#include <algorithm>

namespace ibweave {

std::vector<unsigned> find_levels(const SwitchGraph& graph, const Hierarchy& hierarchy) {
    std::vector<unsigned> levels(graph.switch_count(), no_index);
    std::vector<SwitchIndex> queue;
    for (SwitchIndex at = 0; at < graph.switch_count(); ++at) {
        const auto is_parent = [&](const Bundle& bundle) {
            return hierarchy.depth[bundle.peer] < hierarchy.depth[at];
        };
        if (std::ranges::any_of(graph.neighbours(at), is_parent)) continue;
        levels[at] = 0;
        queue.push_back(at);
    }
    for (std::size_t next = 0; next < queue.size(); ++next) {
        for (const Bundle& bundle : graph.neighbours(queue[next])) {
            if (levels[bundle.peer] != no_index) continue;
            levels[bundle.peer] = levels[queue[next]] + 1;
            queue.push_back(bundle.peer);
        }
    }
    return levels;
}

}  // namespace ibweave
