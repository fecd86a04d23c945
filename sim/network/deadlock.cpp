// Explains a network that has frozen.
//
// Idea. Each buffer's front packet waits for one other buffer: the one that it needs room in, the
// one whose packet holds its exit, or the one that its own next flit is stuck in. Following these
// from any full buffer leads into a circle.

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "network/network.hpp"

namespace ibweave {

Network::BufferIndex Network::blocker_of(BufferIndex buffer) const {
    const auto holder_of = [&](BufferIndex wanted) {
        return buffers_[wanted].unsent > 0 ? buffers_[wanted].source : wanted;
    };
    if (const auto choice = std::ranges::find(choices_, buffer, &Choice::buffer);
        choice != choices_.end())
        return holder_of(buffer_of(choice->exits.back()));
    if (buffers_[buffer].flits == 0) return legs_[front_of(buffer)].source;
    LegIndex slowest = legs_[front_of(buffer)].first_copy;
    for (LegIndex copy = slowest; copy != no_index; copy = legs_[copy].next_copy) {
        if (sent_of(copy) < sent_of(slowest)) slowest = copy;
    }
    const Leg& leg = legs_[slowest];
    if (leg.buffer != no_index) return leg.buffer;
    return holder_of(leg.wire * vls_ + std::countr_zero(leg.vls));
}

std::string Network::describe_deadlock() const {
    const auto flits_in_switch = [](const Buffer& some) {
        return some.is_in_endpoint ? 0 : some.flits;
    };
    std::vector<BufferIndex> walk;
    auto buffer = static_cast<BufferIndex>(std::ranges::max_element(buffers_, {}, flits_in_switch) -
                                           buffers_.begin());
    for (; std::ranges::count(walk, buffer) == 0; buffer = blocker_of(buffer))
        walk.push_back(buffer);
    std::string text;
    for (auto member = std::ranges::find(walk, buffer); member != walk.end(); ++member) {
        const WireIndex wire = *member / vls_;
        text += wire < fabric_.link_count() ? link_name(fabric_, wire)
                                            : endpoint_name(fabric_, wire - fabric_.link_count());
        text += vls_ > 1 ? fmt::format(" VL {} -> ", *member % vls_) : " -> ";
    }
    return text + "back to the first";
}

}  // namespace ibweave
