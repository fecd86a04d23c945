// The flit-level model.
//
// Idea. Flits are counted, not stored. A leg knows how many of its packet's flits have been sent,
// have arrived and have moved on, and that is all that flow control needs. What lies in the future
// is on a wheel of the next few cycles. A wire is looked at only from when something may have
// unblocked it until it is blocked again.
//
// Each copy of a multicast packet claims its exit and moves by itself, and a flit leaves the buffer
// when all have taken it. An input port feeds one packet in each cycle. As in a separable
// allocator, a wire whose choice finds that port taken sends nothing in this cycle.
//
// When flits are interleaved, each is a leg of its own, and none holds an exit while it waits.
//
// Invariant. For each buffer, its credits, the flits on their way to it, those in it and the
// credits on their way back add up to its size.
//
// Cost. Three small steps for each flit on each wire, and nothing for idle ports.

#include "network/network.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace ibweave {

Network::Network(const Fabric& fabric, const Routing& routing, const Parameters& parameters)
    : fabric_(fabric),
      routing_(routing),
      parameters_(parameters),
      vls_(routing.vls()),
      fastest_(fastest_rate(fabric)),
      wires_(fabric.link_count() + fabric.endpoint_count()),
      buffers_(wires_.size() * vls_),
      credits_(buffers_.size(), static_cast<std::int32_t>(parameters.buffer_flits)),
      fails_at_(routing.failure_times().begin(), routing.failure_times().end()),
      senders_(fabric.endpoint_count()) {
    parameters.validate();
    weights_.fill(1);
    std::copy_n(parameters.vl_weights.begin(),
                std::min(parameters.vl_weights.size(), weights_.size()), weights_.begin());
    for (LinkIndex index = 0; index < fabric.link_count(); ++index) {
        const Link& link = fabric.links()[index];
        lay_wire(index, link.gigabits, link.leads_to_switch() ? fabric.reverse(index) : no_index,
                 link.peer_endpoint);
        if (link.leads_to_endpoint())
            lay_wire(fabric.link_count() + link.peer_endpoint, link.gigabits, index, no_index);
    }
    if (!fails_at_.empty()) {
        for (EndpointIndex port = 0; port < fabric.endpoint_count(); ++port)
            fails_at_.push_back(routing.failure_times()[fabric.link_to(port)]);
    }
    const unsigned longest_delay =
        std::max(std::ranges::max(wires_, {}, &Wire::delay).delay, parameters.route_delay + 1);
    wheel_.resize(std::bit_ceil(longest_delay + 1));
}

void Network::lay_wire(WireIndex index, float gigabits, LinkIndex entrance,
                       EndpointIndex receiver) {
    Wire& wire = wires_[index];
    wire.entrance = entrance;
    wire.receiver = receiver;
    if (!parameters_.ignore_speeds && gigabits > 0)
        wire.period = std::max(1.0, fastest_ / gigabits);
    wire.delay = parameters_.link_delay + static_cast<unsigned>(std::lround(wire.period)) - 1 +
                 (entrance != no_index ? parameters_.switch_delay : 0);
}

void Network::send(EndpointIndex source, Header header, std::uint32_t flits) {
    senders_[source].queue.push_back({std::move(header), flits});
    if (!senders_[source].busy) inject(source);
}

// Unless these are inlined, the compiler finds that they have no effect, and drops them.
[[gnu::always_inline]] inline void Network::prefetch_arrivals(LegIndex soon, LegIndex later) const {
    __builtin_prefetch(&legs_[later]);
    const Leg& leg = legs_[soon];
    __builtin_prefetch(&buffers_[leg.buffer]);
    if (leg.first_child != no_index) __builtin_prefetch(&legs_[leg.first_child]);
}

/// Each stage fetches what the next needs to find its address.
[[gnu::always_inline]] inline void Network::prefetch_wires(const WireIndex* coming) const {
    const auto sender = [&](std::size_t ahead) {
        return buffers_[std::size_t{coming[ahead]} * vls_].sender;
    };
    __builtin_prefetch(&wires_[coming[3 * look_ahead]]);
    __builtin_prefetch(&buffers_[std::size_t{coming[3 * look_ahead]} * vls_]);
    __builtin_prefetch(&credits_[std::size_t{coming[3 * look_ahead]} * vls_]);
    if (const LegIndex leg = sender(2 * look_ahead); leg != no_index)
        __builtin_prefetch(&legs_[leg]);
    if (const LegIndex leg = sender(look_ahead); leg != no_index && legs_[leg].parent != no_index)
        __builtin_prefetch(&legs_[legs_[leg].parent]);
}

std::span<const Network::Delivery> Network::advance() {
    deliveries_.clear();
    Slot& slot = wheel_[now_ & (wheel_.size() - 1)];
    const auto most_room_awaited = static_cast<std::int32_t>(
        parameters_.switching == Switching::Wormhole ? 1 : parameters_.packet_flits);
    for (const BufferIndex buffer : slot.credits) {
        if (++credits_[buffer] <= most_room_awaited) wake(buffer / vls_);
    }
    for (std::size_t place = 0; place < slot.arrivals.size(); ++place) {
        if (place + 2 * look_ahead < slot.arrivals.size())
            prefetch_arrivals(slot.arrivals[place + look_ahead],
                              slot.arrivals[place + 2 * look_ahead]);
        arrive(slot.arrivals[place]);
    }
    for (const BufferIndex buffer : slot.routings) route(buffer);
    events_pending_ -= slot.credits.size() + slot.arrivals.size() + slot.routings.size();
    slot.credits.clear();
    slot.arrivals.clear();
    slot.routings.clear();

    // Serving a wire wakes no other: all its effects lie in later cycles.
    std::size_t kept = 0;
    for (std::size_t place = 0; place < busy_.size(); ++place) {
        if (place + 3 * look_ahead < busy_.size()) prefetch_wires(&busy_[place]);
        const WireIndex wire = busy_[place];
        wires_[wire].busy = serve(wire);
        if (wires_[wire].busy) busy_[kept++] = wire;
    }
    busy_.resize(kept);
    ++now_;
    return deliveries_;
}

std::vector<std::uint64_t> Network::flits_sent() const {
    std::vector<std::uint64_t> flits(wires_.size());
    std::ranges::transform(wires_, flits.begin(), &Wire::flits);
    return flits;
}

Network::Slot& Network::schedule(unsigned delay) {
    ++events_pending_;
    return wheel_[(now_ + delay) & (wheel_.size() - 1)];
}

void Network::append(Line& line, LegIndex leg) {
    legs_[leg].next_in_line = no_index;
    (line.first == no_index ? line.first : legs_[line.last].next_in_line) = leg;
    line.last = leg;
}

/// A multicast goes before the unicasts at the end of the line that may still be overtaken.
void Network::line_up(LegIndex index) {
    Line& line = wires_[legs_[index].wire].waiting;
    LegIndex* place = &line.first;
    if (parameters_.multicast_first > 0 && legs_[index].is_multicast) {
        for (LegIndex leg = line.first; leg != no_index; leg = legs_[leg].next_in_line) {
            if (legs_[leg].is_multicast || legs_[leg].overtaken == parameters_.multicast_first)
                place = &legs_[leg].next_in_line;
        }
        for (LegIndex leg = *place; leg != no_index; leg = legs_[leg].next_in_line)
            ++legs_[leg].overtaken;
        if (*place != no_index) {
            legs_[index].next_in_line = std::exchange(*place, index);
            return;
        }
    }
    append(line, index);
}

void Network::wake(WireIndex wire) {
    if (!std::exchange(wires_[wire].busy, true)) busy_.push_back(wire);
}

Network::LegIndex Network::start_leg(WireIndex wire, VlMask vls, std::uint32_t length,
                                     Header header) {
    if (free_legs_.empty()) {
        free_legs_.push_back(static_cast<LegIndex>(legs_.size()));
        legs_.emplace_back();
        headers_.emplace_back();
        if (interleaves()) tags_.emplace_back();
    }
    const LegIndex index = free_legs_.back();
    free_legs_.pop_back();
    legs_[index] = {.length = length,
                    .wire = wire,
                    .vls = vls,
                    .is_last = wires_[wire].receiver != no_index,
                    .is_multicast = header.is_multicast};
    headers_[index] = std::move(header);
    line_up(index);
    wake(wire);
    return index;
}

Network::LegIndex Network::branch_off(LegIndex parent, LinkIndex link, VlMask vls, Header header) {
    header.message = headers_[parent].message;
    header.is_multicast = legs_[parent].is_multicast;
    const LegIndex child = start_leg(link, vls, legs_[parent].length, std::move(header));
    legs_[child].parent = parent;
    legs_[child].ends_message = legs_[parent].ends_message;
    legs_[child].next_sibling = std::exchange(legs_[parent].first_child, child);
    return child;
}

void Network::inject(EndpointIndex source) {
    Sender& sender = senders_[source];
    sender.busy = !sender.queue.empty();
    if (!sender.busy) return;
    Queued& message = sender.queue.front();
    if (sender.left_of_packet == 0) {
        sender.left_of_packet = std::min(message.flits, parameters_.packet_flits);
        sender.wire = fabric_.link_count() + routing_.sending_port(source, now_);
        if (interleaves()) sender.tag = std::make_shared<Tag>(Tag{message.header});
    }
    if (double& free_at = wires_[sender.wire].free_at; !std::exchange(message.started, true))
        free_at = std::max(free_at, static_cast<double>(now_)) + parameters_.start_up;
    const std::uint32_t length = interleaves() ? 1 : sender.left_of_packet;
    const LegIndex index = start_leg(sender.wire, routing_.first_vls(), length, message.header);
    if (interleaves()) tags_[index] = sender.tag;
    sender.left_of_packet -= length;
    legs_[index].ends_message = (message.flits -= length) == 0;
    if (message.flits == 0) sender.queue.pop_front();
}

bool Network::can_be_routed(const Leg& leg, std::uint32_t arrived) const {
    return arrived >= (parameters_.switching == Switching::StoreAndForward ? leg.length : 1);
}

void Network::arrive(LegIndex index) {
    Leg& leg = legs_[index];
    if (leg.is_last) {
        if (!leg.spoilt)
            deliveries_.push_back({headers_[index].message,
                                   routing_.host_behind(wires_[leg.wire].receiver), leg.length,
                                   leg.ends_message});
        free_legs_.push_back(index);
        return;
    }
    Buffer& buffer = buffers_[leg.buffer];
    fullest_buffer_ = std::max(fullest_buffer_, ++buffer.flits);
    if (++leg.arrived == 1) append(buffer.line, index);
    if (leg.routed) {
        for (LegIndex child = leg.first_child; child != no_index;
             child = legs_[child].next_sibling) {
            if (legs_[child].sent + 1 == leg.arrived) wake(legs_[child].wire);
        }
        if (leg.first_child == no_index) release(index);
    } else if (buffer.line.first == index && can_be_routed(leg, leg.arrived) &&
               !can_be_routed(leg, leg.arrived - 1)) {
        schedule(parameters_.route_delay).routings.push_back(leg.buffer);
    }
}

void Network::route(BufferIndex buffer) {
    const LegIndex index = buffers_[buffer].line.first;
    const LinkIndex entrance = wires_[buffer / vls_].entrance;
    const Position position{fabric_.links()[entrance].owner, entrance,
                            static_cast<Vl>(buffer % vls_), credits_, now_};
    exits_.clear();
    if (interleaves()) {
        follow_tag(index, position);
    } else {
        routing_.route(headers_[index], position, exits_);
        for (Exit& exit : exits_) branch_off(index, exit.link, exit.vls, std::move(exit.header));
    }
    legs_[index].routed = true;
    if (legs_[index].first_child == no_index) release(index);
}

void Network::follow_tag(LegIndex index, const Position& position) {
    const std::shared_ptr<Tag> tag = std::move(tags_[index]);
    if (!tag->branches) {
        routing_.route(tag->header, position, exits_);
        tag->branches.emplace();
        // One VL for all its flits keeps them in order.
        for (Exit& exit : exits_)
            tag->branches->push_back({exit.link, static_cast<VlMask>(exit.vls & -exit.vls),
                                      std::make_shared<Tag>(Tag{std::move(exit.header)})});
    }
    for (const auto& [link, vls, next] : *tag->branches) {
        const LegIndex child = branch_off(index, link, vls, {});
        tags_[child] = next;
    }
}

void Network::release(LegIndex index) {
    Leg& leg = legs_[index];
    std::uint32_t taken = leg.arrived;
    for (LegIndex child = leg.first_child; child != no_index; child = legs_[child].next_sibling)
        taken = std::min(taken, legs_[child].sent);
    Buffer& buffer = buffers_[leg.buffer];
    for (; leg.released < taken; ++leg.released, --buffer.flits)
        schedule(parameters_.link_delay).credits.push_back(leg.buffer);
    if (leg.released < leg.length) return;
    free_legs_.push_back(index);
    buffer.line.first = leg.next_in_line;
    if (buffer.line.first != no_index &&
        can_be_routed(legs_[buffer.line.first], legs_[buffer.line.first].arrived))
        schedule(parameters_.route_delay + 1).routings.push_back(leg.buffer);
}

/// Returns whether the wire needs another look in the next cycle.
bool Network::serve(WireIndex index) {
    Wire& wire = wires_[index];
    if (wire.waiting.first != no_index) grant_vls(index);
    if (wire.held == 0) return false;
    if (wire.free_at >= static_cast<double>(now_ + 1)) return true;

    // Outside wormhole switching, a packet keeps the wire from its first flit to its last.
    const LegIndex present = buffers_[index * vls_ + wire.vl_in_turn].sender;
    const bool within_packet = parameters_.switching != Switching::Wormhole &&
                               present != no_index && legs_[present].sent > 0;
    if (const auto first = parameters_.priority_vl;
        first && !within_packet && number(*first) < vls_ &&
        readiness(index, number(*first)) == Readiness::Ready) {
        send_flit(index, number(*first));
        return true;
    }
    unsigned vl =
        wire.vl_in_turn + (!within_packet && wire.turn_used >= weights_[wire.vl_in_turn] ? 1 : 0);
    for (unsigned left = within_packet ? 1 : vls_; left > 0; --left, ++vl) {
        if (vl == vls_) vl = 0;
        const Readiness found = readiness(index, vl);
        if (found == Readiness::Ready) send_flit(index, vl);
        if (found != Readiness::Blocked) return true;
    }
    return false;
}

/// First come, first served. Of the VLs open to a leg, it takes the emptiest.
void Network::grant_vls(WireIndex index) {
    Wire& wire = wires_[index];
    LegIndex before = no_index;
    VlMask refused = 0;
    for (LegIndex* place = &wire.waiting.first;
         *place != no_index && (wire.held | refused) + 1U < 1U << vls_;) {
        Leg& leg = legs_[*place];
        BufferIndex best = no_index;
        for (unsigned open = leg.vls & ~(wire.held | refused); open != 0; open &= open - 1) {
            const BufferIndex buffer = index * vls_ + std::countr_zero(open);
            if (best == no_index || credits_[buffer] > credits_[best]) best = buffer;
        }
        if (best == no_index || (parameters_.switching != Switching::Wormhole &&
                                 credits_[best] < static_cast<std::int32_t>(leg.length))) {
            // A shorter packet must not slip past, or a long one could wait for ever.
            refused |= leg.vls;
            before = *place;
            place = &leg.next_in_line;
            continue;
        }
        leg.buffer = best;
        buffers_[best].sender = *place;
        wire.held |= mask_of(static_cast<Vl>(best - index * vls_));
        if (wire.waiting.last == *place) wire.waiting.last = before;
        *place = leg.next_in_line;
    }
}

Network::Readiness Network::readiness(WireIndex index, unsigned vl) const {
    if ((wires_[index].held >> vl & 1) == 0 || credits_[index * vls_ + vl] == 0)
        return Readiness::Blocked;
    const Leg& leg = legs_[buffers_[index * vls_ + vl].sender];
    if (leg.parent == no_index) return Readiness::Ready;
    const Leg& parent = legs_[leg.parent];
    if (leg.sent == parent.arrived) return Readiness::Blocked;
    if (vls_ == 1) return Readiness::Ready;
    const Wire& feeder = wires_[parent.wire];
    return feeder.read_at == now_ + 1 && feeder.last_read != leg.parent ? Readiness::Delayed
                                                                        : Readiness::Ready;
}

void Network::send_flit(WireIndex index, unsigned vl) {
    Wire& wire = wires_[index];
    const LegIndex sender = buffers_[index * vls_ + vl].sender;
    Leg& leg = legs_[sender];
    const bool last = ++leg.sent == leg.length;
    ++wire.flits;
    wire.free_at = std::max(wire.free_at, static_cast<double>(now_)) + wire.period;
    if (std::exchange(wire.vl_in_turn, static_cast<std::uint8_t>(vl)) != vl) wire.turn_used = 0;
    if (last || parameters_.switching == Switching::Wormhole) ++wire.turn_used;

    // An endpoint takes all that comes, so only the last flit matters there.
    if (wire.receiver == no_index) --credits_[leg.buffer];
    if (wire.receiver == no_index || last) schedule(wire.delay).arrivals.push_back(sender);

    const LegIndex parent = leg.parent;
    if (last) finish_sending(sender);
    if (parent == no_index) return;
    if (vls_ > 1) {
        Wire& feeder = wires_[legs_[parent].wire];
        feeder.read_at = now_ + 1;
        feeder.last_read = parent;
    }
    release(parent);
}

void Network::finish_sending(LegIndex index) {
    Leg& leg = legs_[index];
    if (!fails_at_.empty())
        leg.spoilt =
            now_ >= fails_at_[leg.wire] || (leg.parent != no_index && legs_[leg.parent].spoilt);
    buffers_[leg.buffer].sender = no_index;
    wires_[leg.wire].held ^= mask_of(static_cast<Vl>(leg.buffer - leg.wire * vls_));
    if (leg.parent == no_index) {
        inject(routing_.host_behind(leg.wire - fabric_.link_count()));
        return;
    }
    LegIndex* place = &legs_[leg.parent].first_child;
    while (*place != index) place = &legs_[*place].next_sibling;
    *place = leg.next_sibling;
}

}  // namespace ibweave
