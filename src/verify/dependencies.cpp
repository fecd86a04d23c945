// Credit loops.
//
// Idea. A packet holds its buffer until the next link has room, so each turn makes one link wait
// for another. The fabric can freeze only if these dependencies form a cycle (Dally and Seitz,
// 1987). Peeling off the links that nobody waits for either numbers them all or leaves a cycle.
//
// Invariant. The numbering is kept, and it proves further turns safe as long as they rise in it.
//
// Cost. One pass over the turns to number the links; a look-up for each turn added after that, and
// another pass only when one of them does not rise.

#include "verify/dependencies.hpp"

#include <algorithm>

namespace ibweave {

std::string describe_cycle(const Fabric& fabric, const Cycle& cycle) {
    std::string text;
    for (const LinkIndex link : cycle) text += link_name(fabric, link) + " -> ";
    return text + "back to the first";
}

template <typename Visit>
void Dependencies::for_each_successor(LinkIndex link, Visit visit) const {
    const SwitchIndex next = fabric_.links()[link].peer_switch;
    turns_.for_each_after(link, [&](Port port) { visit(fabric_.link_index(next, port)); });
}

Dependencies::Dependencies(const Fabric& fabric, TurnSet turns)
    : fabric_(fabric), turns_(std::move(turns)) {
    cycle_ = number_links();
}

Cycle Dependencies::add_if_safe(std::span<const Turn> turns) {
    std::vector<Turn> added;
    bool all_rise = true;
    for (const Turn turn : turns) {
        if (turns_.contains(turn)) continue;
        turns_.insert(turn);
        added.push_back(turn);
        const LinkIndex out = fabric_.link_index(fabric_.links()[turn.in].peer_switch, turn.out);
        all_rise = all_rise && level_[turn.in] < level_[out];
    }
    if (all_rise) return {};
    Cycle cycle = number_links();
    if (!cycle.empty()) {
        for (const Turn turn : added) turns_.erase(turn);
    }
    return cycle;
}

/// Leaves the old numbering if it finds a cycle.
Cycle Dependencies::number_links() {
    std::vector<unsigned> waiting(fabric_.link_count());
    for (LinkIndex link = 0; link < waiting.size(); ++link) {
        for_each_successor(link, [&](LinkIndex next) { ++waiting[next]; });
    }
    std::vector<LinkIndex> ready;
    for (LinkIndex link = 0; link < waiting.size(); ++link) {
        if (waiting[link] == 0) ready.push_back(link);
    }
    std::vector<std::uint32_t> level(waiting.size());
    for (std::uint32_t done = 0; done < ready.size(); ++done) {
        level[ready[done]] = done;
        for_each_successor(ready[done], [&](LinkIndex next) {
            if (--waiting[next] == 0) ready.push_back(next);
        });
    }
    if (ready.size() < waiting.size()) return shortest_cycle_through(link_on_a_cycle(waiting));
    level_ = std::move(level);
    return {};
}

/// Each link left has a predecessor that is left too, so walking backwards ends up on a cycle.
LinkIndex Dependencies::link_on_a_cycle(const std::vector<unsigned>& waiting) const {
    std::vector<LinkIndex> predecessor(waiting.size(), no_index);
    LinkIndex at = no_index;
    for (LinkIndex link = 0; link < waiting.size(); ++link) {
        if (waiting[link] == 0) continue;
        for_each_successor(link, [&](LinkIndex next) { predecessor[next] = link; });
        at = link;
    }
    for (std::size_t step = 0; step < waiting.size(); ++step) at = predecessor[at];
    return at;
}

Cycle Dependencies::shortest_cycle_through(LinkIndex start) const {
    std::vector<LinkIndex> reached_from(fabric_.link_count(), no_index);
    std::vector<LinkIndex> queue{start};
    for (std::size_t done = 0; reached_from[start] == no_index; ++done) {
        const LinkIndex link = queue[done];
        for_each_successor(link, [&](LinkIndex next) {
            if (reached_from[next] != no_index) return;
            reached_from[next] = link;
            queue.push_back(next);
        });
    }
    Cycle cycle{reached_from[start]};
    while (cycle.back() != start) cycle.push_back(reached_from[cycle.back()]);
    std::ranges::reverse(cycle);
    return cycle;
}

}  // namespace ibweave
