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
    const auto source_of = [&](LegIndex leg) { return legs_[legs_[leg].parent].buffer; };
    const LegIndex front = buffers_[buffer].line.first;
    LegIndex slowest = legs_[front].first_child;
    for (LegIndex child = slowest; child != no_index; child = legs_[child].next_sibling) {
        if (legs_[child].sent < legs_[slowest].sent) slowest = child;
    }
    if (slowest == no_index || legs_[slowest].sent == legs_[front].arrived) return source_of(front);
    const Leg& leg = legs_[slowest];
    if (leg.buffer != no_index) return leg.buffer;
    const BufferIndex wanted = leg.wire * vls_ + std::countr_zero(leg.vls);
    return buffers_[wanted].sender != no_index ? source_of(buffers_[wanted].sender) : wanted;
}

std::string Network::describe_deadlock() const {
    std::vector<BufferIndex> walk;
    auto buffer = static_cast<BufferIndex>(std::ranges::max_element(buffers_, {}, &Buffer::flits) -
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
