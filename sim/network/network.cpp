// The flit-level model.
//
// Idea. Flits are counted, not stored. A buffer knows how many it holds and how many of a packet
// are still to be sent to it, and that is all that flow control needs. What lies in the future is
// on wheels of the next few cycles. A wire is looked at only from when something may have unblocked
// it until it is blocked again, and arbitration.cpp says what it then sends.
//
// Each copy of a multicast packet claims its exit and moves by itself, and a flit leaves the buffer
// when all have taken it. Only such flits need the legs, which are otherwise for heads and tails.
//
// When flits are interleaved, each is a leg of its own, and none holds an exit while it waits.
//
// Invariant. For each buffer, its credits, the flits on their way to it, those in it and the
// credits on their way back add up to its size.
//
// Cost. A few small steps for each flit on each wire, and nothing for idle ports.

#include "network/network.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "network/prefetch.hpp"
#include "support/errors.hpp"

namespace ibweave {

Network::Network(const Fabric& fabric, const Routing& routing, const Parameters& parameters)
    : fabric_(fabric),
      routing_(routing),
      parameters_(parameters),
      vls_(routing.vls()),
      has_choices_(routing.offers_choices()),
      fastest_(fastest_rate(fabric)),
      wires_(fabric.link_count() + fabric.endpoint_count()),
      readings_(wires_.size()),
      buffers_(wires_.size() * vls_),
      credits_(buffers_.size(), static_cast<std::int32_t>(parameters.buffer_flits)),
      fails_at_(routing.failure_times().begin(), routing.failure_times().end()),
      senders_(fabric.endpoint_count()) {
    parameters.validate();
    if (has_choices_ && interleaves())
        throw InputError("a scheme with escape VLs cannot interleave flits");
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
    make_wheels();
}

void Network::make_wheels() {
    const unsigned longest_delay = std::ranges::max(wires_, {}, &Wire::delay).delay;
    credits_due_ = Wheel<BufferIndex>(parameters_.link_delay);
    flits_due_ = Wheel<BufferIndex>(longest_delay);
    packets_due_ = Wheel<LegIndex>(longest_delay);
    deliveries_due_ = Wheel<LegIndex>(longest_delay);
    routings_due_ = Wheel<BufferIndex>(parameters_.route_delay + 1);
}

void Network::lay_wire(WireIndex index, float gigabits, LinkIndex entrance,
                       EndpointIndex receiver) {
    Wire& wire = wires_[index];
    wire.entrance = entrance;
    wire.receiver = receiver;
    if (entrance != no_index) wire.far_switch = fabric_.links()[entrance].owner;
    if (!parameters_.ignore_speeds && gigabits > 0)
        wire.period = std::max(1.0, fastest_ / gigabits);
    wire.delay = parameters_.link_delay + static_cast<unsigned>(std::lround(wire.period)) - 1 +
                 (entrance != no_index ? parameters_.switch_delay : 0);
    for (unsigned vl = 0; vl < vls_; ++vl)
        buffers_[index * vls_ + vl] = {.wire = index,
                                       .vl = mask_of(static_cast<Vl>(vl)),
                                       .is_in_endpoint = receiver != no_index};
}

void Network::send(EndpointIndex source, Header header, std::uint32_t flits) {
    senders_[source].queue.push_back({std::move(header), flits});
    if (!senders_[source].busy) inject(source);
}

std::span<const Network::Delivery> Network::advance() {
    deliveries_.clear();
    receive_credits();
    receive_flits();
    receive_packets();
    for (const LegIndex leg : deliveries_due_.take(now_)) deliver(leg);
    route_packets();
    serve_wires();
    credits_due_.add_all(now_ + parameters_.link_delay, freed_);
    ++now_;
    return deliveries_;
}

bool Network::is_still() const {
    return busy_.items().empty() && credits_due_.is_empty() && flits_due_.is_empty() &&
           packets_due_.is_empty() && deliveries_due_.is_empty() && routings_due_.is_empty();
}

std::vector<std::uint64_t> Network::flits_sent() const {
    std::vector<std::uint64_t> flits(wires_.size());
    std::ranges::transform(wires_, flits.begin(), &Wire::flits);
    return flits;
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

/// Apart from their making, so that their wires have had time to reach the cache.
void Network::line_up_new_legs() {
    for (const LegIndex leg : new_legs_.take()) {
        line_up(leg);
        wake(legs_[leg].wire);
    }
}

void Network::wake(WireIndex wire) {
    busy_.add_if(!std::exchange(wires_[wire].busy, true), wire);
}

Network::LegIndex Network::new_leg() {
    if (free_legs_.empty()) {
        free_legs_.push_back(static_cast<LegIndex>(legs_.size()));
        legs_.emplace_back();
        headers_.emplace_back();
        if (interleaves()) tags_.emplace_back();
    }
    const LegIndex index = free_legs_.back();
    free_legs_.pop_back();
    if (!free_legs_.empty()) prefetch(legs_[free_legs_.back()], headers_[free_legs_.back()]);
    new_legs_.add(index);
    return index;
}

Network::LegIndex Network::branch_off(BufferIndex source, Exit&& exit) {
    prefetch(wires_[exit.link], buffers_[buffer_of(exit)], credits_[buffer_of(exit)]);
    const LegIndex front = front_of(source);
    const LegIndex copy = new_leg();
    Leg& packet = legs_[front];
    buffers_[source].forks = packet.first_copy != no_index;
    legs_[copy] = {.message = packet.message,
                   .length = packet.length,
                   .wire = exit.link,
                   .source = source,
                   .next_copy = std::exchange(packet.first_copy, copy),
                   .vls = exit.vls,
                   .ends_message = packet.ends_message,
                   .is_multicast = packet.is_multicast};
    Header& header = headers_[copy] = std::move(exit.header);
    header.message = packet.message;
    header.is_multicast = packet.is_multicast;
    return copy;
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
    sender.left_of_packet -= length;
    message.flits -= length;
    const LegIndex index = start_first_leg(sender.wire, message, length);
    if (interleaves()) tags_[index] = sender.tag;
    if (message.flits == 0) sender.queue.pop_front();
}

Network::LegIndex Network::start_first_leg(WireIndex wire, const Queued& message,
                                           std::uint32_t length) {
    const BufferIndex source = fabric_.link_to(wire - fabric_.link_count()) * vls_;
    buffers_[source].flits = length;
    const LegIndex index = new_leg();
    legs_[index] = {.message = message.header.message,
                    .length = length,
                    .wire = wire,
                    .source = source,
                    .vls = routing_.first_vls(),
                    .ends_message = message.flits == 0,
                    .is_multicast = message.header.is_multicast};
    headers_[index] = message.header;
    line_up_new_legs();
    return index;
}

void Network::receive_credits() {
    const auto most_room_awaited =
        static_cast<std::int32_t>(has_worms() ? 1 : parameters_.packet_flits);
    for (const BufferIndex buffer : credits_due_.take(now_)) {
        if (++credits_[buffer] > most_room_awaited) continue;
        wire_to(buffer).credited |= buffers_[buffer].vl;
        wake(buffers_[buffer].wire);
    }
}

void Network::receive_flits() {
    std::uint32_t fullest = fullest_buffer_;
    for (const BufferIndex index : flits_due_.take(now_)) {
        Buffer& buffer = buffers_[index];
        const bool ran_dry = (buffer.flits == 0) & (buffer.drain != no_index);
        fullest = std::max(fullest, ++buffer.flits);
        awaited_.add_if(ran_dry | buffer.forks, index);
    }
    fullest_buffer_ = fullest;
    for (const BufferIndex index : awaited_.take()) {
        if (buffers_[index].forks) {
            feed_copies(index);
        } else {
            feed(buffers_[index].drain);
        }
    }
}

void Network::feed(BufferIndex buffer) {
    wire_to(buffer).fed |= buffers_[buffer].vl;
    wake(buffers_[buffer].wire);
}

void Network::feed_copies(BufferIndex source) {
    const Leg& packet = legs_[front_of(source)];
    const std::uint32_t arrived = packet.released + buffers_[source].flits;
    for (LegIndex copy = packet.first_copy; copy != no_index; copy = legs_[copy].next_copy) {
        if (sent_of(copy) + 1 == arrived) feed(legs_[copy].buffer);
    }
    if (packet.first_copy == no_index) release(source);
}

/// Those of which enough has reached a switch to be routed.
void Network::receive_packets() {
    const std::span<const LegIndex> due = packets_due_.take(now_);
    for (const LegIndex index : due) prefetch(legs_[index]);
    for (const LegIndex index : due) {
        Leg& leg = legs_[index];
        leg.can_be_routed = true;
        routings_due_.add_if(front_of(leg.buffer) == index, now_ + parameters_.route_delay,
                             leg.buffer);
    }
}

void Network::deliver(LegIndex index) {
    const Leg& leg = legs_[index];
    if (!leg.spoilt)
        deliveries_.push_back({leg.message, routing_.host_behind(wires_[leg.wire].receiver),
                               leg.length, leg.ends_message});
    buffers_[leg.buffer].line.first = leg.next_in_line;
    free_legs_.push_back(index);
}

void Network::route_packets() {
    constexpr std::size_t look_ahead = 4;
    const std::span<const BufferIndex> due = routings_due_.take(now_);
    for (const BufferIndex buffer : due) prefetch(headers_[front_of(buffer)], wire_to(buffer));
    for (std::size_t place = 0; place < due.size(); ++place) {
        if (place + look_ahead < due.size()) {
            const BufferIndex soon = due[place + look_ahead];
            prefetch(legs_[front_of(soon)]);
            routing_.expect_packet(headers_[front_of(soon)], wire_to(soon).far_switch);
        }
        route(due[place]);
    }
    line_up_new_legs();
    std::erase_if(choices_, [&](Choice& choice) { return try_to_choose(choice); });
}

void Network::route(BufferIndex buffer) {
    const WireIndex wire = buffers_[buffer].wire;
    const Position position{wires_[wire].far_switch, wires_[wire].entrance,
                            static_cast<Vl>(buffer - wire * vls_), credits_, now_};
    exits_.clear();
    if (interleaves()) {
        follow_tag(buffer, position);
    } else {
        routing_.route(headers_[front_of(buffer)], position, exits_);
        if (has_choices_ && exits_.size() > 1) {
            choices_.push_back({buffer, exits_});
            return;
        }
        for (Exit& exit : exits_) branch_off(buffer, std::move(exit));
    }
    if (legs_[front_of(buffer)].first_copy != no_index) return;
    buffers_[buffer].forks = true;
    release(buffer);
}

void Network::follow_tag(BufferIndex buffer, const Position& position) {
    const std::shared_ptr<Tag> tag = std::move(tags_[front_of(buffer)]);
    if (!tag->branches) {
        routing_.route(tag->header, position, exits_);
        tag->branches.emplace();
        // One VL for all its flits keeps them in order.
        for (Exit& exit : exits_)
            tag->branches->push_back({exit.link, static_cast<VlMask>(exit.vls & -exit.vls),
                                      std::make_shared<Tag>(Tag{std::move(exit.header)})});
    }
    for (const auto& [link, vls, next] : *tag->branches) {
        const LegIndex copy = branch_off(buffer, {link, vls});
        tags_[copy] = next;
    }
}

std::uint32_t Network::sent_of(LegIndex copy) const {
    const Leg& leg = legs_[copy];
    return leg.buffer == no_index ? 0 : leg.length - buffers_[leg.buffer].unsent;
}

/// Frees the flits that all copies of a forking packet have taken. With no copies, it is dropped.
void Network::release(BufferIndex buffer) {
    Leg& packet = legs_[front_of(buffer)];
    const std::uint32_t length = packet.length;
    std::uint32_t taken = std::min(length, packet.released + buffers_[buffer].flits);
    for (LegIndex copy = packet.first_copy; copy != no_index; copy = legs_[copy].next_copy)
        taken = std::min(taken, sent_of(copy));
    for (; packet.released < taken; ++packet.released, --buffers_[buffer].flits) freed_.add(buffer);
    if (packet.first_copy == no_index && taken == length) retire_front(buffer);
}

void Network::retire_front(BufferIndex index) {
    Buffer& buffer = buffers_[index];
    free_legs_.push_back(buffer.line.first);
    buffer.line.first = legs_[buffer.line.first].next_in_line;
    buffer.forks = false;
    buffer.drain = no_index;
    if (buffer.line.first != no_index && legs_[buffer.line.first].can_be_routed)
        routings_due_.add(now_ + parameters_.route_delay + 1, index);
}

}  // namespace ibweave
