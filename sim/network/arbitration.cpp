// Decides which flit each busy wire sends in a cycle, and sends it.
//
// Idea. A wire grants its free VLs to waiting packets, and picks one of those that are ready. An
// input port feeds one packet in each cycle. As in a separable allocator, a wire whose choice finds
// that port taken sends nothing in this cycle.
//
// Each step is done for many wires before the next, and lists those that go on. Branches that could
// not be predicted become short lists, and the waits for memory overlap.
//
// Invariant. Wires claim ports in the order in which they were woken, and every list keeps that
// order, so results do not depend on how many are served at once.
//
// Cost. Constant for each busy wire, apart from its waiting packets and the copies of a multicast.

#include <algorithm>
#include <bit>
#include <utility>

#include "network/network.hpp"
#include "network/prefetch.hpp"

namespace ibweave {

/// A host that changes to its second port wakes that wire. All other effects lie in later cycles.
void Network::serve_wires() {
    // So few that what one step fetches is still in the first cache for the next.
    constexpr std::size_t wires_at_once = 48;
    for (std::size_t served = 0; served < busy_.items().size();) {
        const std::size_t count = std::min(wires_at_once, busy_.items().size() - served);
        serve(busy_.items().subspan(served, count));
        served += count;
    }
    busy_.take();
    std::swap(busy_, still_busy_);
}

void Network::serve(std::span<const WireIndex> wires) {
    grant_vls(wires);
    const auto now = static_cast<double>(now_);
    for (const WireIndex wire : wires) arbitrate(wire, now);
    claim_ports();
    for (const BufferIndex buffer : crossings_.take()) send_flit(buffer, now);
    for (const BufferIndex buffer : tails_.items()) prefetch(legs_[buffers_[buffer].line.last]);
    for (const BufferIndex buffer : heads_.take()) announce(buffer);
    for (const BufferIndex buffer : tails_.take()) finish_sending(buffer);
}

inline void Network::grant_vls(std::span<const WireIndex> wires) {
    for (const WireIndex wire : wires) wanted_.add_if(wires_[wire].waiting.first != no_index, wire);
    for (const WireIndex wire : wanted_.items()) prefetch(legs_[wires_[wire].waiting.first]);
    for (const WireIndex wire : wanted_.take()) grant_vls_of(wire);
}

/// First come, first served. Of the VLs open to a leg, it takes the emptiest.
void Network::grant_vls_of(WireIndex index) {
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
        if (best == no_index ||
            (!has_worms() && credits_[best] < static_cast<std::int32_t>(leg.length))) {
            // A shorter packet must not slip past, or a long one could wait for ever.
            refused |= leg.vls;
            before = *place;
            place = &leg.next_in_line;
            continue;
        }
        if (wire.waiting.last == *place) wire.waiting.last = before;
        grant(std::exchange(*place, leg.next_in_line), best);
    }
}

void Network::grant(LegIndex index, BufferIndex buffer) {
    Leg& leg = legs_[index];
    Buffer& target = buffers_[buffer];
    leg.buffer = buffer;
    append(target.line, index);
    target.source = leg.source;
    target.unsent = leg.length;
    target.sends_head =
        !target.is_in_endpoint && parameters_.switching != Switching::StoreAndForward;
    buffers_[leg.source].drain = buffer;
    wires_[leg.wire].held |= target.vl;
    wires_[leg.wire].fed |= target.vl;
}

/// Requests a flit for the first VL in turn that is ready. With none, the wire goes to sleep.
inline void Network::arbitrate(WireIndex index, double now) {
    Wire& wire = wires_[index];
    bool stays_busy = wire.held != 0;
    if (wire.free_at < now + 1) {
        const unsigned in_turn = std::rotr(wire.ready(), wire.first_asked);
        stays_busy = in_turn != 0;
        const unsigned vl =
            (wire.first_asked + std::countr_zero(in_turn | 1U << most_vls)) % most_vls;
        requests_.add_if(stays_busy, index * vls_ + vl);
    }
    wire.busy = stays_busy;
    still_busy_.add_if(stays_busy, index);
}

inline void Network::claim_ports() {
    for (const BufferIndex request : requests_.items()) {
        const BufferIndex source = buffers_[request].source;
        prefetch(credits_[request], buffers_[source], readings_[source / vls_]);
    }
    for (const BufferIndex request : requests_.take())
        claim_port(parameters_.priority_vl ? with_priority(request) : request);
}

Network::BufferIndex Network::with_priority(BufferIndex request) const {
    const WireIndex index = buffers_[request].wire;
    const unsigned vl = number(*parameters_.priority_vl);
    if (vl >= vls_ || (wires_[index].ready() >> vl & 1) == 0) return request;
    const BufferIndex urgent = index * vls_ + vl;
    return can_be_read(buffers_[urgent].source) ? urgent : request;
}

inline std::uint64_t Network::reading_of(BufferIndex source) const {
    return (now_ + 1) * most_vls + source % vls_;
}

/// Not if its port has fed a flit from another VL in this cycle.
inline bool Network::can_be_read(BufferIndex source) const {
    const std::uint64_t difference = readings_[source / vls_] ^ reading_of(source);
    return (difference == 0) | (difference >= most_vls);
}

inline void Network::claim_port(BufferIndex request) {
    const BufferIndex source = buffers_[request].source;
    const bool wins = can_be_read(source);
    std::uint64_t& reading = readings_[source / vls_];
    reading = wins ? reading_of(source) : reading;
    crossings_.add_if(wins, request);
}

inline void Network::use_turn(Wire& wire, const Buffer& target) const {
    const bool keeps_wire = !has_worms() && target.unsent > 0;
    const auto vl = static_cast<std::uint8_t>(std::countr_zero(target.vl));
    wire.turn_used = wire.turn_used * (wire.vl_in_turn == vl ? 1 : 0) + (keeps_wire ? 0 : 1);
    wire.first_asked = static_cast<std::uint8_t>(vl + (wire.turn_used >= weights_[vl] ? 1 : 0));
    wire.vl_in_turn = vl;
    wire.allowed = keeps_wire ? target.vl : all_vls;
}

inline void Network::send_flit(BufferIndex buffer, double now) {
    Buffer& target = buffers_[buffer];
    Wire& wire = wires_[target.wire];
    tails_.add_if(--target.unsent == 0, buffer);
    ++wire.flits;
    wire.free_at = std::max(wire.free_at, now) + wire.period;
    use_turn(wire, target);

    // An endpoint takes all that comes, so only the last flit matters there.
    credits_[buffer] -= target.is_in_endpoint ? 0 : 1;
    if (credits_[buffer] == 0) wire.credited ^= target.vl;
    flits_due_.add_if(!target.is_in_endpoint, now_ + wire.delay, buffer);
    heads_.add_if(std::exchange(target.sends_head, false), buffer);
    if (buffers_[target.source].forks) {
        take_copy_of_flit(target, wire);
    } else {
        take_flit(target, wire);
    }
}

inline void Network::take_flit(const Buffer& target, Wire& wire) {
    Buffer& source = buffers_[target.source];
    freed_.add_if(!source.is_in_endpoint, target.source);
    wire.fed ^= static_cast<VlMask>(target.vl * (--source.flits == 0 ? 1 : 0));
}

void Network::take_copy_of_flit(const Buffer& target, Wire& wire) {
    if (sent_of(target.line.last) ==
        legs_[front_of(target.source)].released + buffers_[target.source].flits)
        wire.fed ^= target.vl;
    release(target.source);
}

/// The flit just sent lets the next switch route its packet.
inline void Network::announce(BufferIndex buffer) {
    const Buffer& target = buffers_[buffer];
    packets_due_.add(now_ + wires_[target.wire].delay, target.line.last);
}

void Network::finish_sending(BufferIndex buffer) {
    const Buffer& target = buffers_[buffer];
    const LegIndex index = target.line.last;
    Leg& leg = legs_[index];
    const bool is_first = buffers_[leg.source].is_in_endpoint;
    if (!fails_at_.empty())
        leg.spoilt =
            now_ >= fails_at_[leg.wire] || (!is_first && legs_[front_of(leg.source)].spoilt);
    Wire& wire = wires_[leg.wire];
    wire.held ^= target.vl;
    wire.fed &= wire.held;
    deliveries_due_.add_if(target.is_in_endpoint, now_ + wire.delay, index);
    if (parameters_.switching == Switching::StoreAndForward && !target.is_in_endpoint)
        announce(buffer);
    if (is_first) {
        inject(routing_.host_behind(leg.wire - fabric_.link_count()));
    } else {
        finish_copy(index);
    }
}

inline void Network::finish_copy(LegIndex index) {
    const Leg& copy = legs_[index];
    LegIndex& first = legs_[front_of(copy.source)].first_copy;
    LegIndex* place = &first;
    while (*place != index) place = &legs_[*place].next_copy;
    *place = copy.next_copy;
    if (first == no_index) retire_front(copy.source);
}

}  // namespace ibweave
