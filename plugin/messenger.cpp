// SMPs by routes of our own, in a fabric that may have faults which nobody has heard of.
//
// Idea. An answer takes microseconds, and the report of a loss most of a second. So when an SMP is
// overdue, the switches along its route are asked about their ports, from the SM outwards, each by
// the part of the route that is known to work. If a cable is dead, the SMP is given up at once.
//
// Invariant. An SMP is given up only if the kernel has, or if its route is cut. So no repetition of
// it can overtake a later write. What it may have written is in the switch's record.
//
// Cost. For an SMP that is overdue, one more for each link of its route.

#include "plugin/messenger.hpp"

#include <fmt/format.h>

#include <bit>

#include "plugin/live_fabric.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

constexpr std::chrono::milliseconds time_until_overdue{10};

EndpointIndex find_sm(const osm_opensm_t& opensm, const Fabric& fabric) {
    const auto port = fabric.find_endpoint(Guid{cl_ntoh64(opensm.subn.sm_port_guid)});
    if (!port) throw Error("the SM's port is not in the fabric that was routed");
    return *port;
}

unsigned state_in(const Block& port_info) {
    const auto info = std::bit_cast<ib_port_info_t>(port_info);
    return ib_port_info_get_port_state(&info);
}

bool are_all_there(const Messenger::Answers& answers) {
    return std::ranges::all_of(answers, &std::optional<Block>::has_value);
}

bool is_a_table(Attribute attribute) {
    return attribute == Attribute::Lft || attribute == Attribute::Mft;
}

}  // namespace

Messenger::Messenger(osm_opensm_t& opensm, DirectWire& wire, SwitchRecords& records,
                     std::shared_ptr<const Sweep> sweep)
    : opensm_(opensm),
      wire_(wire),
      records_(records),
      sweep_(std::move(sweep)),
      fabric_(sweep_->fabric()),
      sm_(find_sm(opensm, fabric_)) {}

Messenger::Answers Messenger::send(std::span<const Errand> errands) {
    return send(errands, Care::Inquires);
}

bool Messenger::deliver(std::span<const Errand> errands) {
    return are_all_there(send(errands));
}

Messenger::Answers Messenger::send(std::span<const Errand> errands, Care care) {
    Answers answers(errands.size());
    std::list<Posted> open;
    bool has_failed = false;
    for (std::size_t next = 0;;) {
        for (; !has_failed && next < errands.size() && open.size() < wire_.window(); ++next) {
            std::optional<Posted> posted = post(errands[next], next);
            if (posted) open.push_back(std::move(*posted));
            has_failed = !posted;
        }
        if (open.empty()) return answers;
        std::vector<DirectWire::Ticket> tickets;
        for (const Posted& smp : open) tickets.push_back(smp.ticket);
        wire_.await_any(tickets, time_until_overdue);
        open.remove_if([&](Posted& smp) {
            if (!has_ended(smp, errands[smp.index], care, answers[smp.index])) return false;
            has_failed |= !answers[smp.index];
            return true;
        });
    }
}

std::optional<Messenger::Posted> Messenger::post(const Errand& errand, std::size_t index) {
    if (!is_master(opensm_)) {
        failure_ = "this SM is no longer the master";
        return std::nullopt;
    }
    const Guid guid = fabric_.switches()[errand.to].guid;
    const osm_switch_t* live = find_live_switch(opensm_.subn, guid);
    std::optional<DirectedRoute> route = errand.route ? errand.route : route_to(errand.to);
    std::optional<DirectWire::Ticket> ticket;
    if (live != nullptr && route && is_whole(*route)) {
        const Endpoint& sm = fabric_.endpoints()[sm_];
        std::vector<Port> path;
        if (sm.kind != EndpointKind::Management) path.push_back(sm.node_port);
        for (const LinkIndex link : *route) path.push_back(fabric_.links()[link].port);
        ticket = wire_.post({live, errand.id, errand.content}, path);
    }
    if (!ticket) {
        note_failure(errand, "is out of reach");
        return std::nullopt;
    }
    if (errand.content && is_a_table(errand.id.attribute))
        records_[guid].note_sent(errand.id, *errand.content);
    return Posted{index, *ticket, std::move(*route), std::chrono::steady_clock::now()};
}

bool Messenger::has_ended(Posted& smp, const Errand& errand, Care care,
                          std::optional<Block>& answer) {
    const std::optional<DirectWire::Reply> reply = wire_.take_reply(smp.ticket);
    const bool is_a_write = errand.content && is_a_table(errand.id.attribute);
    if (reply && reply->content && (!is_a_write || reply->content == errand.content)) {
        answer = reply->content;
        return true;
    }
    const bool is_overdue = std::chrono::steady_clock::now() >= smp.time + time_until_overdue;
    const bool is_missing = reply ? reply->is_lost : is_overdue && !smp.is_looked_into;
    if (is_missing && care == Care::Inquires) {
        smp.is_looked_into = true;
        walk_along(smp.route);
    }
    if (!reply && !is_cut(smp.route) && osm_exit_flag == 0) return false;
    if (!reply) wire_.abandon(smp.ticket);
    note_failure(errand, reply && !reply->is_lost ? "refuses an SMP" : "does not answer");
    return true;
}

void Messenger::walk_along(const DirectedRoute& route) {
    DirectedRoute known;
    for (const LinkIndex link : route) {
        if (!is_whole(route) || !ask_about({&link, 1}, known, Care::Waits)) return;
        known.push_back(link);
    }
}

bool Messenger::ask_about(std::span<const LinkIndex> links,
                          const std::optional<DirectedRoute>& route) {
    return ask_about(links, route, Care::Inquires);
}

bool Messenger::ask_about(std::span<const LinkIndex> links,
                          const std::optional<DirectedRoute>& route, Care care) {
    std::vector<Errand> errands;
    for (const LinkIndex index : links) {
        const Link& link = fabric_.links()[index];
        errands.push_back({link.owner, {Attribute::PortState, number(link.port)}, {}, route});
    }
    const Answers answers = send(errands, care);
    for (std::size_t index = 0; index < links.size(); ++index) {
        // A port that has been down comes back in Init, and stays so until a sweep.
        const unsigned state = answers[index] ? state_in(*answers[index]) : IB_LINK_ACTIVE;
        if (state >= IB_LINK_ARMED) continue;
        const std::initializer_list<LinkIndex> ends{links[index], fabric_.reverse(links[index])};
        dead_.insert(ends);
        if (state == IB_LINK_DOWN) cut_.insert(ends);
        suspects_.insert(fabric_.links()[links[index]].peer_switch);
        routes_.reset();
    }
    return are_all_there(answers);
}

std::optional<DirectedRoute> Messenger::route_to(SwitchIndex at) {
    using Fitness = DirectedRoutes::Fitness;
    // Someone may be about to pull a part that is drained.
    const auto fitness_of = [&](LinkIndex link) {
        if (dead_.contains(link)) return Fitness::Dead;
        return sweep_->scene().usable.has_cable(link) &&
                       !suspects_.contains(fabric_.links()[link].owner)
                   ? Fitness::Good
                   : Fitness::LastResort;
    };
    if (!routes_) routes_.emplace(fabric_, fabric_.endpoints()[sm_].attached_switch, fitness_of);
    return routes_->to(at);
}

bool Messenger::is_whole(const DirectedRoute& route) const {
    return std::ranges::none_of(route, [&](LinkIndex link) { return dead_.contains(link); });
}

bool Messenger::is_cut(const DirectedRoute& route) const {
    return std::ranges::any_of(route, [&](LinkIndex link) { return cut_.contains(link); });
}

void Messenger::acquit(SwitchIndex at) {
    if (suspects_.erase(at) > 0) routes_.reset();
}

void Messenger::note_failure(const Errand& errand, std::string_view what) {
    failure_ = fmt::format("switch {} {}", switch_name(fabric_, errand.to), what);
}

}  // namespace ibweave
