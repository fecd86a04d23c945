// Looks for cycles among a few turns that are added to many proven ones.
//
// Idea. The lowest link of a cycle is left by a turn that does not lead down. So a depth-first
// search starts only from such turns, and leaves out all links below the lowest of them.
//
// Cost. One look at each turn for the heights. A repair's turns nearly all lead down, or climb
// among the few highest links, so a search is short.

#include "verify/channel_heights.hpp"

#include <algorithm>
#include <stdexcept>

#include "verify/dependencies.hpp"

namespace ibweave {

ChannelHeights::ChannelHeights(const Fabric& fabric, const TurnSet& turns)
    : height_(fabric.link_count()) {
    const Dependencies dependencies(fabric, turns);
    if (!dependencies.cycle().empty())
        throw std::invalid_argument("channels with a credit loop have no heights");
    for (const ChannelIndex link : dependencies.last_first()) {
        for_each_successor(fabric, turns, link, [&](ChannelIndex next) {
            height_[link] = std::max(height_[link], height_[next] + 1);
        });
    }
}

bool ChannelHeights::leads_down(const Fabric& fabric, Turn turn) const {
    const ChannelIndex next = channel_after(fabric, turn);
    return next == no_index || height_[next] < height_[turn.in];
}

bool ChannelHeights::have_a_cycle(const Fabric& fabric, std::span<const TurnSet* const> sets,
                                  std::span<const Turn> climbers) const {
    enum class Mark : std::uint8_t { Unseen, OnThePath, Done };
    std::vector<Mark> marks(height_.size());
    std::vector<LinkIndex> stack;
    std::uint32_t lowest = no_index;
    for (const Turn turn : climbers) {
        stack.push_back(turn.in);
        lowest = std::min(lowest, height_[turn.in]);
    }
    bool is_found = false;
    while (!stack.empty() && !is_found) {
        const LinkIndex link = stack.back();
        if (std::exchange(marks[link], Mark::OnThePath) != Mark::Unseen) {
            marks[link] = Mark::Done;
            stack.pop_back();
            continue;
        }
        for (const TurnSet* turns : sets) {
            for_each_successor(fabric, *turns, link, [&](ChannelIndex next) {
                is_found |= marks[next] == Mark::OnThePath;
                if (marks[next] == Mark::Unseen && height_[next] >= lowest) stack.push_back(next);
            });
        }
    }
    return is_found;
}

}  // namespace ibweave
