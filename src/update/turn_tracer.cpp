// The turns of the packets for one LID, entry by entry.
//
// Idea. Each link notes the SLs and VLs with which packets can cross it. A new entry forwards all
// that reach its switch, and these are followed for as long as they are new to a link.
//
// Invariant. The turns include those that the verifier finds for the same entries. Like it, the
// tracer goes on beyond a turn back, although the switch would discard the packet there.
//
// Cost. A step for each link, SL and VL that packets reach, and a look at a new entry's neighbours.

#include "update/turn_tracer.hpp"

#include <algorithm>
#include <bit>

namespace ibweave {

namespace {

std::uint64_t packets_on(unsigned sl, Vl vl) {
    return std::uint64_t{1} << (kind_of_sl(sl) * most_vls + number(vl));
}

}  // namespace

TurnTracer::TurnTracer(const Fabric& fabric, const LidMap& lids, VlVersions vls)
    : fabric_(fabric), lids_(lids), vls_{vls[0]}, on_link_(fabric.link_count()) {
    if (vls[0] != vls[1] && *vls[0] != *vls[1]) vls_.push_back(vls[1]);
}

void TurnTracer::start(const Columns& columns, const std::function<void(Turn)>& visit) {
    columns_ = columns;
    for (const LinkIndex link : touched_) on_link_[link] = 0;
    touched_.clear();
    for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at)
        send_from_hosts(at, columns.before[at]);
    spread([&](Turn turn) {
        visit(turn);
        return true;
    });
    keep();
}

bool TurnTracer::try_entry(SwitchIndex at, const Admit& admit) {
    const Port port = columns_.after[at];
    for (const Link& link : fabric_.links_of(at)) {
        if (!link.leads_to_switch()) continue;
        const LinkIndex in = fabric_.link_index(link.peer_switch, link.peer_port);
        if (on_link_[in] != 0 && !forward({in, on_link_[in]}, port, admit)) return false;
    }
    send_from_hosts(at, port);
    return spread(admit);
}

void TurnTracer::take_back() {
    for (const auto [link, packets] : on_trial_) on_link_[link] &= ~packets;
    on_trial_.clear();
}

void TurnTracer::send_from_hosts(SwitchIndex at, Port port) {
    if (!fabric_.takes_in_data(at) || !fabric_.link_at(at, port).leads_to_switch()) return;
    const LinkIndex out = fabric_.link_index(at, port);
    const EndpointIndex owner = lids_.owner(columns_.lid);
    // The SA gives no SL for a LID that nobody has.
    if (owner == no_index && std::max(vls_.front()->count, vls_.back()->count) > 1) return;
    for (const VlAssignment* of_hosts : vls_) {
        const unsigned sl =
            owner != no_index ? of_hosts->sl(at, fabric_.endpoints()[owner].attached_switch) : 0;
        for (const VlAssignment* vls : vls_)
            arrive(out, packets_on(sl, vls->vl(fabric_.link_index(at, management_port), out, sl)));
    }
}

bool TurnTracer::forward(Arrival arrival, Port port, const Admit& admit) {
    const SwitchIndex at = fabric_.links()[arrival.link].peer_switch;
    if (!fabric_.link_at(at, port).leads_to_switch()) return true;
    const LinkIndex in = fabric_.reverse(arrival.link);
    const LinkIndex out = fabric_.link_index(at, port);
    for (Packets left = arrival.packets; left != 0; left &= left - 1) {
        const unsigned bit = std::countr_zero(left);
        const unsigned sl = path_sl(bit / most_vls);
        for (const VlAssignment* vls : vls_) {
            const Turn turn{arrival.link, port, static_cast<Vl>(bit % most_vls),
                            vls->vl(in, out, sl)};
            if (in != out && !admit(turn)) return false;
            arrive(out, packets_on(sl, turn.out_vl));
        }
    }
    return true;
}

void TurnTracer::arrive(LinkIndex link, Packets packets) {
    const Packets fresh = packets & ~on_link_[link];
    if (fresh == 0) return;
    if (on_link_[link] == 0) touched_.push_back(link);
    on_link_[link] |= fresh;
    on_trial_.push_back({link, fresh});
}

bool TurnTracer::spread(const Admit& admit) {
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (std::size_t done = 0; done < on_trial_.size(); ++done) {
        const Arrival arrival = on_trial_[done];
        const SwitchIndex at = fabric_.links()[arrival.link].peer_switch;
        const Port before = columns_.before[at];
        const Port after = columns_.after[at];
        if (!forward(arrival, before, admit) ||
            (after != before && !forward(arrival, after, admit)))
            return false;
    }
    return true;
}

}  // namespace ibweave
