// Finds the up*/down* order that a set of LFTs keeps to.
//
// Idea. A route that passes three switches in a row forbids one thing: that the middle one is the
// latest of the three. So the last switch of the order is one that no route passes through. Taking
// it away settles every turn that it is an end of, and the same then holds for the rest.
//
// Invariant. Taking a switch away only frees others, so no choice can lead to a dead end that
// another would have avoided. If no switch is free, there is no such order.
//
// Cost. One look at each entry, and one at each pair of a cable and the next.

#include "update/ranks_behind.hpp"

#include <bitset>
#include <queue>

#include "support/sequences.hpp"

namespace ibweave {

namespace {

/// Three switches in a row on some route.
struct Passage {
    SwitchIndex from;
    SwitchIndex through;
    SwitchIndex to;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparison.
    auto operator<=>(const Passage&) const = default;
};

std::vector<Passage> passages_of(const Fabric& fabric, const Lfts& lfts) {
    std::vector<std::bitset<number(no_port) + 1>> next_ports(fabric.link_count());
    for (Lid lid{1}; lid <= lfts.highest_lid(); lid = lid + 1) {
        const std::span<const Port> column = lfts.column(lid);
        for (SwitchIndex at = 0; at < column.size(); ++at) {
            if (column[at] == no_port) continue;
            const LinkIndex link = fabric.link_index(at, column[at]);
            const SwitchIndex next = fabric.links()[link].peer_switch;
            if (next != no_index) next_ports[link].set(number(column[next]));
        }
    }
    std::vector<Passage> passages;
    for (const Link& first : fabric.links()) {
        if (!first.leads_to_switch()) continue;
        const auto& ports = next_ports[fabric.link_index(first.owner, first.port)];
        for (const Link& second : fabric.links_of(first.peer_switch)) {
            if (second.leads_to_switch() && ports[number(second.port)])
                passages.push_back({first.owner, second.owner, second.peer_switch});
        }
    }
    sort_and_drop_repeats(passages);
    return passages;
}

}  // namespace

std::optional<Ranks> ranks_behind(const Fabric& fabric, const Lfts& lfts, const Ranks& preferred) {
    const std::vector<Passage> passages = passages_of(fabric, lfts);
    std::vector<std::size_t> passing_through(fabric.switch_count());
    std::vector<std::vector<const Passage*>> ending_at(fabric.switch_count());
    for (const Passage& passage : passages) {
        ++passing_through[passage.through];
        ending_at[passage.from].push_back(&passage);
        if (passage.to != passage.from) ending_at[passage.to].push_back(&passage);
    }
    std::priority_queue<std::pair<std::uint32_t, SwitchIndex>> free;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        if (passing_through[at] == 0) free.emplace(preferred[at], at);
    }

    Ranks ranks(fabric.switch_count(), no_index);
    for (SwitchIndex left = fabric.switch_count(); left > 0; --left) {
        if (free.empty()) return std::nullopt;
        const SwitchIndex last = free.top().second;
        free.pop();
        for (const Passage* passage : ending_at[last]) {
            const bool is_open = ranks[passage->from] == no_index && ranks[passage->to] == no_index;
            if (is_open && --passing_through[passage->through] == 0)
                free.emplace(preferred[passage->through], passage->through);
        }
        ranks[last] = left - 1;
    }
    return ranks;
}

}  // namespace ibweave
