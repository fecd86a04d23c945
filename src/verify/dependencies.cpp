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
    const bool has_lanes = std::ranges::max(cycle) >= fabric.link_count();
    for (const ChannelIndex channel : cycle) {
        text += link_name(fabric, channel % fabric.link_count());
        text +=
            has_lanes ? " lane " + std::to_string(channel / fabric.link_count()) + " -> " : " -> ";
    }
    return text + "back to the first";
}

ChannelIndex Dependencies::channel_before(Turn turn) const {
    return number(turn.in_lane) * fabric_.link_count() + turn.in;
}

ChannelIndex Dependencies::channel_after(Turn turn) const {
    return number(turn.out_lane) * fabric_.link_count() +
           fabric_.link_index(fabric_.links()[turn.in].peer_switch, turn.out);
}

template <typename Visit>
void Dependencies::for_each_successor(ChannelIndex channel, Visit visit) const {
    const LinkIndex link_count = fabric_.link_count();
    const LinkIndex link = channel % link_count;
    if (!fabric_.links()[link].leads_to_switch()) return;
    const LinkIndex first = fabric_.link_index(fabric_.links()[link].peer_switch, management_port);
    turns_.for_each_after(link, static_cast<Lane>(channel / link_count), [&](Turn turn) {
        visit(number(turn.out_lane) * link_count + first + number(turn.out));
    });
}

Dependencies::Dependencies(const Fabric& fabric, TurnSet turns)
    : fabric_(fabric), turns_(std::move(turns)) {
    cycle_ = number_channels();
}

Cycle Dependencies::add_if_safe(std::span<const Turn> turns) {
    std::vector<Turn> added;
    bool all_rise = true;
    for (const Turn turn : turns) {
        if (turns_.contains(turn)) continue;
        turns_.insert(turn);
        added.push_back(turn);
        all_rise = all_rise && level_[channel_before(turn)] < level_[channel_after(turn)];
    }
    if (all_rise) return {};
    Cycle cycle = number_channels();
    if (!cycle.empty()) {
        for (const Turn turn : added) turns_.erase(turn);
    }
    return cycle;
}

/// Leaves the old numbering if it finds a cycle.
Cycle Dependencies::number_channels() {
    std::vector<unsigned> waiting(std::size_t{fabric_.link_count()} * turns_.lanes());
    for (ChannelIndex channel = 0; channel < waiting.size(); ++channel) {
        for_each_successor(channel, [&](ChannelIndex next) { ++waiting[next]; });
    }
    std::vector<ChannelIndex> ready;
    for (ChannelIndex channel = 0; channel < waiting.size(); ++channel) {
        if (waiting[channel] == 0) ready.push_back(channel);
    }
    std::vector<std::uint32_t> level(waiting.size());
    for (std::uint32_t done = 0; done < ready.size(); ++done) {
        level[ready[done]] = done;
        for_each_successor(ready[done], [&](ChannelIndex next) {
            if (--waiting[next] == 0) ready.push_back(next);
        });
    }
    if (ready.size() < waiting.size()) return shortest_cycle_through(channel_on_a_cycle(waiting));
    level_ = std::move(level);
    return {};
}

/// Each channel left has a predecessor that is left too, so walking backwards ends up on a cycle.
ChannelIndex Dependencies::channel_on_a_cycle(const std::vector<unsigned>& waiting) const {
    std::vector<ChannelIndex> predecessor(waiting.size(), no_index);
    ChannelIndex at = no_index;
    for (ChannelIndex channel = 0; channel < waiting.size(); ++channel) {
        if (waiting[channel] == 0) continue;
        for_each_successor(channel, [&](ChannelIndex next) { predecessor[next] = channel; });
        at = channel;
    }
    for (std::size_t step = 0; step < waiting.size(); ++step) at = predecessor[at];
    return at;
}

Cycle Dependencies::shortest_cycle_through(ChannelIndex start) const {
    std::vector<ChannelIndex> reached_from(std::size_t{fabric_.link_count()} * turns_.lanes(),
                                           no_index);
    std::vector<ChannelIndex> queue{start};
    for (std::size_t done = 0; reached_from[start] == no_index; ++done) {
        const ChannelIndex channel = queue[done];
        for_each_successor(channel, [&](ChannelIndex next) {
            if (reached_from[next] != no_index) return;
            reached_from[next] = channel;
            queue.push_back(next);
        });
    }
    Cycle cycle{reached_from[start]};
    while (cycle.back() != start) cycle.push_back(reached_from[cycle.back()]);
    std::ranges::reverse(cycle);
    return cycle;
}

}  // namespace ibweave
