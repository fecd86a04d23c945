#pragma once

#include <array>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "network/parameters.hpp"
#include "network/routing.hpp"
#include "network/wheel.hpp"
#include "tables/vl_assignment.hpp"

namespace ibweave {

/// Input-buffered switches with credits for each VL, flit by flit. All that it is given must
/// outlive it.
class Network {
public:
    /// A packet, or an interleaved flit, has reached a host unspoilt.
    struct Delivery {
        std::uint32_t message;
        EndpointIndex receiver;
        std::uint32_t flits;
        bool ends_message;
    };

    Network(const Fabric& fabric, const Routing& routing, const Parameters& parameters);

    Time now() const { return now_; }

    /// Queues a message at its source, to leave in packets after those queued before it.
    void send(EndpointIndex source, Header header, std::uint32_t flits);

    /// Simulates the present cycle. The result is valid until the next call.
    std::span<const Delivery> advance();

    /// Whether nothing will move unless more is sent. Time may then be skipped.
    bool is_still() const;
    void skip_to(Time time) { now_ = time; }

    /// A network that is still and not empty is deadlocked.
    bool is_empty() const { return legs_.size() == free_legs_.size(); }
    std::string describe_deadlock() const;

    /// By link, and after the links by endpoint: the flits sent so far.
    std::vector<std::uint64_t> flits_sent() const;
    std::uint32_t fullest_buffer() const { return fullest_buffer_; }

private:
    using LegIndex = std::uint32_t;
    /// A link of the fabric, or after those an endpoint's link to its switch.
    using WireIndex = std::uint32_t;
    /// One VL of a wire, with the buffer at its end: wire × VLs + VL.
    using BufferIndex = std::uint32_t;

    static constexpr VlMask all_vls = 0xff;

    /// One packet's passage over one wire, and its stay in the buffer at the end.
    struct alignas(64) Leg {
        std::uint32_t message = 0;
        std::uint32_t length = 0;
        std::uint32_t released = 0;  ///< If it forks: the flits that have left by all exits.
        WireIndex wire = no_index;
        BufferIndex source = no_index;   ///< At whose front the packet is, until this is sent.
        BufferIndex buffer = no_index;   ///< Once it has been granted a VL.
        LegIndex first_copy = no_index;  ///< Of those that are still being sent on.
        LegIndex next_copy = no_index;
        LegIndex next_in_line = no_index;  ///< Waiting for the wire, and later in the buffer.
        VlMask vls = 0;
        bool can_be_routed = false;
        bool ends_message = false;
        bool is_multicast = false;
        bool spoilt = false;  ///< Some of it has crossed a link that had failed.
        std::uint8_t overtaken = 0;
    };

    struct Line {
        LegIndex first = no_index;
        LegIndex last = no_index;
    };

    /// What each flit needs of a VL. The buffer in an endpoint holds the packet that it sends.
    struct alignas(32) Buffer {
        WireIndex wire = no_index;
        VlMask vl = 0;
        bool is_in_endpoint = false;
        bool sends_head = false;  ///< The next flit to be sent is a head that can be routed alone.
        bool forks = false;       ///< The front packet has several exits, or none.
        std::uint32_t flits = 0;
        Line line;  ///< Of the legs that have been granted this VL. Only the last can hold it.
        BufferIndex drain = no_index;  ///< What the front packet has been granted, unless it forks.
        BufferIndex source = no_index;  ///< Of the leg that holds this VL.
        std::uint32_t unsent = 0;       ///< Of the same.
    };

    struct alignas(64) Wire {
        Line waiting;
        VlMask held = 0;
        VlMask fed = 0;  ///< Held by a leg whose next flit is there.
        VlMask credited = all_vls;
        VlMask allowed = all_vls;  ///< Unless it is a worm, a packet keeps the wire to its end.
        bool busy = false;
        std::uint8_t vl_in_turn = 0;
        std::uint8_t first_asked = 0;  ///< The same VL, or the next once its turn is used up.
        std::uint32_t turn_used = 0;
        std::uint32_t delay = 0;
        LinkIndex entrance = no_index;  ///< The switch port at its end, if a switch is there.
        SwitchIndex far_switch = no_index;
        EndpointIndex receiver = no_index;
        double period = 1;
        double free_at = 0;
        std::uint64_t flits = 0;

        VlMask ready() const { return fed & credited & allowed; }
    };

    /// Where the flits of an interleaved packet go from one switch. The first finds it out.
    struct Tag {
        struct Branch {
            LinkIndex link;
            VlMask vls;
            std::shared_ptr<Tag> next;
        };

        Header header;
        std::optional<std::vector<Branch>> branches;
    };

    struct Queued {
        Header header;
        std::uint32_t flits;
        bool started = false;
    };

    struct Sender {
        std::deque<Queued> queue;
        bool busy = false;
        std::uint32_t left_of_packet = 0;
        WireIndex wire = no_index;
        std::shared_ptr<Tag> tag;
    };

    /// A packet at the front of its buffer that has yet to take one of its exits.
    struct Choice {
        BufferIndex buffer;
        std::vector<Exit> exits;
    };

    bool interleaves() const { return parameters_.switching == Switching::Interleaved; }
    bool has_worms() const { return parameters_.switching == Switching::Wormhole; }
    LegIndex front_of(BufferIndex buffer) const { return buffers_[buffer].line.first; }
    Wire& wire_to(BufferIndex buffer) { return wires_[buffers_[buffer].wire]; }

    void lay_wire(WireIndex index, float gigabits, LinkIndex entrance, EndpointIndex receiver);
    void make_wheels();
    void append(Line& line, LegIndex leg);
    void wake(WireIndex wire);
    void line_up_new_legs();
    void line_up(LegIndex index);
    LegIndex new_leg();
    LegIndex branch_off(BufferIndex source, Exit&& exit);
    void inject(EndpointIndex source);
    LegIndex start_first_leg(WireIndex wire, const Queued& message, std::uint32_t length);

    void receive_credits();
    void receive_flits();
    void feed(BufferIndex buffer);
    void feed_copies(BufferIndex source);
    void receive_packets();
    void deliver(LegIndex index);
    void route_packets();
    void route(BufferIndex buffer);
    void follow_tag(BufferIndex buffer, const Position& position);
    BufferIndex buffer_of(const Exit& exit) const;
    bool is_free(const Exit& exit, std::uint32_t length, bool is_escape) const;
    bool try_to_choose(Choice& choice);

    void serve_wires();
    void serve(std::span<const WireIndex> wires);
    void grant_vls(std::span<const WireIndex> wires);
    void grant_vls_of(WireIndex index);
    void grant(LegIndex index, BufferIndex buffer);
    void arbitrate(WireIndex index, double now);
    void claim_ports();
    BufferIndex with_priority(BufferIndex request) const;
    std::uint64_t reading_of(BufferIndex source) const;
    bool can_be_read(BufferIndex source) const;
    void claim_port(BufferIndex request);
    void use_turn(Wire& wire, const Buffer& target) const;
    void send_flit(BufferIndex buffer, double now);
    void take_flit(const Buffer& target, Wire& wire);
    void take_copy_of_flit(const Buffer& target, Wire& wire);
    void announce(BufferIndex buffer);
    void finish_sending(BufferIndex buffer);
    void finish_copy(LegIndex index);

    std::uint32_t sent_of(LegIndex copy) const;
    void release(BufferIndex buffer);
    void retire_front(BufferIndex index);
    BufferIndex blocker_of(BufferIndex buffer) const;

    const Fabric& fabric_;
    const Routing& routing_;
    const Parameters& parameters_;
    unsigned vls_;
    bool has_choices_;
    double fastest_;
    std::array<unsigned, most_vls> weights_{};

    std::vector<Wire> wires_;
    std::vector<std::uint64_t> readings_;  ///< By wire: when its port last fed a flit, and the VL.
    std::vector<Buffer> buffers_;
    std::vector<std::int32_t> credits_;  ///< By buffer, as the sender knows them.
    std::vector<Leg> legs_;
    std::vector<Header> headers_;  ///< By leg.
    std::vector<LegIndex> free_legs_;
    std::vector<std::shared_ptr<Tag>> tags_;  ///< By leg, if flits are interleaved.
    std::vector<Time> fails_at_;              ///< By wire, if any fails.
    std::vector<Sender> senders_;             ///< By endpoint.

    Time now_ = 0;
    Wheel<BufferIndex> credits_due_;
    Wheel<BufferIndex> flits_due_;
    Wheel<LegIndex> packets_due_;
    Wheel<LegIndex> deliveries_due_;
    Wheel<BufferIndex> routings_due_;
    Batch<WireIndex> busy_;        ///< The wires that may have a flit to send.
    std::vector<Choice> choices_;  ///< Oldest first.
    std::vector<Delivery> deliveries_;
    std::uint32_t fullest_buffer_ = 0;

    // What one step of a cycle hands to a later one.
    Batch<BufferIndex> awaited_;  ///< Some exit may be waiting for the flit that has come.
    std::vector<Exit> exits_;
    Batch<LegIndex> new_legs_;
    Batch<WireIndex> wanted_;  ///< By legs that have no VL yet.
    Batch<BufferIndex> requests_;
    Batch<BufferIndex> crossings_;  ///< The requests that have won their input port.
    Batch<BufferIndex> heads_;
    Batch<BufferIndex> tails_;
    Batch<BufferIndex> freed_;  ///< Once for each credit.
    Batch<WireIndex> still_busy_;
};

}  // namespace ibweave
