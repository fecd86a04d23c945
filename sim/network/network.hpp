#pragma once

#include <array>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "network/parameters.hpp"
#include "network/routing.hpp"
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
    bool is_still() const { return events_pending_ == 0 && busy_.empty(); }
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

    /// One packet's passage over one wire, and its stay in the buffer at the end.
    struct alignas(64) Leg {
        std::uint32_t length = 0;
        std::uint32_t sent = 0;
        std::uint32_t arrived = 0;
        std::uint32_t released = 0;  ///< Flits that have left that buffer by all their exits.
        WireIndex wire = no_index;
        BufferIndex buffer = no_index;
        LegIndex parent = no_index;
        LegIndex first_child = no_index;  ///< Of those that are still being sent.
        LegIndex next_sibling = no_index;
        LegIndex next_in_line = no_index;  ///< Waiting for the wire, and later in the buffer.
        VlMask vls = 0;
        bool routed = false;
        bool is_last = false;  ///< It ends at an endpoint.
        bool ends_message = false;
        bool is_multicast = false;
        bool spoilt = false;  ///< Some of it has crossed a link that had failed.
        std::uint8_t overtaken = 0;
    };

    struct Line {
        LegIndex first = no_index;
        LegIndex last = no_index;
    };

    struct Buffer {
        LegIndex sender = no_index;  ///< The leg that holds this VL of the wire.
        Line line;
        std::uint32_t flits = 0;
    };

    struct alignas(64) Wire {
        Line waiting;
        VlMask held = 0;
        bool busy = false;
        std::uint8_t vl_in_turn = 0;
        std::uint32_t turn_used = 0;
        std::uint32_t delay = 0;
        LinkIndex entrance = no_index;  ///< The switch port at its end, if a switch is there.
        EndpointIndex receiver = no_index;
        LegIndex last_read = no_index;  ///< From the buffers at its end, and when.
        Time read_at = 0;
        double period = 1;
        double free_at = 0;
        std::uint64_t flits = 0;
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

    /// What happens in one cycle.
    struct Slot {
        std::vector<LegIndex> arrivals;
        std::vector<BufferIndex> credits;
        std::vector<BufferIndex> routings;
    };

    /// A large fabric does not fit the cache, and waiting for memory would take most of the time.
    static constexpr std::size_t look_ahead = 6;
    bool interleaves() const { return parameters_.switching == Switching::Interleaved; }
    void prefetch_arrivals(LegIndex soon, LegIndex later) const;
    void prefetch_wires(const WireIndex* coming) const;

    void lay_wire(WireIndex index, float gigabits, LinkIndex entrance, EndpointIndex receiver);
    Slot& schedule(unsigned delay);
    void append(Line& line, LegIndex leg);
    void wake(WireIndex wire);
    void line_up(LegIndex index);
    LegIndex start_leg(WireIndex wire, VlMask vls, std::uint32_t length, Header header);
    LegIndex branch_off(LegIndex parent, LinkIndex link, VlMask vls, Header header);
    void follow_tag(LegIndex index, const Position& position);
    void inject(EndpointIndex source);

    void arrive(LegIndex index);
    bool can_be_routed(const Leg& leg, std::uint32_t arrived) const;
    void route(BufferIndex buffer);
    void release(LegIndex index);

    enum class Readiness : std::uint8_t { Blocked, Delayed, Ready };
    bool serve(WireIndex index);
    void grant_vls(WireIndex index);
    Readiness readiness(WireIndex index, unsigned vl) const;
    void send_flit(WireIndex index, unsigned vl);
    void finish_sending(LegIndex index);
    BufferIndex blocker_of(BufferIndex buffer) const;

    const Fabric& fabric_;
    const Routing& routing_;
    const Parameters& parameters_;
    unsigned vls_;
    double fastest_;
    std::array<unsigned, most_vls> weights_{};

    std::vector<Wire> wires_;
    std::vector<Buffer> buffers_;
    std::vector<std::int32_t> credits_;  ///< By buffer, as the sender knows them.
    std::vector<Leg> legs_;
    std::vector<Header> headers_;  ///< By leg.
    std::vector<LegIndex> free_legs_;
    std::vector<std::shared_ptr<Tag>> tags_;  ///< By leg, if flits are interleaved.
    std::vector<Time> fails_at_;              ///< By wire, if any fails.
    std::vector<Sender> senders_;             ///< By endpoint.

    Time now_ = 0;
    std::vector<Slot> wheel_;
    std::size_t events_pending_ = 0;
    std::vector<WireIndex> busy_;  ///< The wires that may have a flit to send.
    std::vector<Exit> exits_;
    std::vector<Delivery> deliveries_;
    std::uint32_t fullest_buffer_ = 0;
};

}  // namespace ibweave
