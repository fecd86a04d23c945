// Dependencies between VLs.
//
// Idea. A switch picks a packet's VL from its SL and the ports it comes and goes by.
// So the VL on a link depends on the link before, and a dependency on three links in a row.
// Packets are followed from every switch, but only until they leave a switch by a port and on a
// SL that an earlier packet for the same LID did.
//
// Cost. For each entry, a step for each SL that passes it. In parallel over the LIDs.

#include "verify/vl_turns.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace ibweave {

namespace {

using VlSet = unsigned;

VlSet vls_taken(std::span<const VlAssignment* const> versions, LinkIndex in, LinkIndex out,
                unsigned sl) {
    VlSet vls = 0;
    for (const VlAssignment* version : versions) vls |= 1U << number(version->vl(in, out, sl));
    return vls;
}

template <typename Visit>
void for_each_pairing(Turn turn, VlSet before, VlSet after, Visit visit) {
    for (; before != 0; before &= before - 1) {
        turn.in_vl = static_cast<Vl>(std::countr_zero(before));
        for (VlSet rest = after; rest != 0; rest &= rest - 1) {
            turn.out_vl = static_cast<Vl>(std::countr_zero(rest));
            visit(turn);
        }
    }
}

class VlTracer {
public:
    VlTracer(const Fabric& fabric, std::span<const Version> versions,
             const std::vector<bool>& active, const std::vector<bool>& sources, unsigned vls)
        : turns{TurnSet(fabric, vls), TurnSet(fabric, vls)},
          fabric_(fabric),
          versions_(versions),
          active_(active),
          sources_(sources),
          exits_(fabric.switch_count()) {
        for (const Version& version : versions) vls_.push_back(version.vls);
    }

    void trace(Lid lid, SwitchIndex target) {
        for (SwitchIndex at = 0; at < exits_.size(); ++at) find_exits(at, lid);
        for (const bool hosts : {true, false}) {
            for (SwitchIndex source = 0; source < exits_.size(); ++source) {
                if (sources_[source] != hosts) continue;
                for (const VlAssignment* vls : vls_)
                    send(source, vls->sl(source, target), hosts ? turns.of_hosts : turns.of_others);
            }
        }
    }

    VlTurns turns;

private:
    struct Exit {
        LinkIndex link;
        LinkIndex arrival;  ///< The port at its far end.
        SwitchIndex next;
        unsigned sls_seen = 0;
    };

    void find_exits(SwitchIndex at, Lid lid) {
        exits_[at].clear();
        for (const Version& version : versions_) {
            const Port port = version.lfts->entry(at, lid);

            const LinkIndex link = fabric_.link_index(at, port);
            const SwitchIndex next = fabric_.link_at(at, port).peer_switch;
            if (next != no_index && active_[link] &&
                std::ranges::count(exits_[at], link, &Exit::link) == 0)
                exits_[at].push_back({link, fabric_.reverse(link), next});
        }
    }

    void send(SwitchIndex source, unsigned sl, TurnSet& found) {
        arrivals_.emplace_back(source, fabric_.link_index(source, management_port));
        while (!arrivals_.empty()) {
            const auto [at, in] = arrivals_.back();
            arrivals_.pop_back();
            for (Exit& exit : exits_[at]) {
                if (exit.link == in) continue;
                note_turns(exit, vls_taken(vls_, in, exit.link, sl), sl, found);
                if ((exit.sls_seen >> sl & 1) == 0) arrivals_.emplace_back(exit.next, exit.arrival);
                exit.sls_seen |= 1U << sl;
            }
        }
    }

    void note_turns(const Exit& exit, VlSet vls, unsigned sl, TurnSet& found) const {
        for (const Exit& onward : exits_[exit.next]) {
            if (onward.link == exit.arrival) continue;
            for_each_pairing({exit.link, fabric_.links()[onward.link].port}, vls,
                             vls_taken(vls_, exit.arrival, onward.link, sl),
                             [&](Turn turn) { found.insert(turn); });
        }
    }

    const Fabric& fabric_;
    std::span<const Version> versions_;
    const std::vector<bool>& active_;
    const std::vector<bool>& sources_;
    std::vector<const VlAssignment*> vls_;
    std::vector<std::vector<Exit>> exits_;  ///< By switch, for the present LID.
    std::vector<std::pair<SwitchIndex, LinkIndex>> arrivals_;
};

}  // namespace

std::vector<bool> sources_of_data(const Fabric& fabric, std::span<const SickSwitch> sick) {
    std::vector<bool> sources(fabric.switch_count());
    for (SwitchIndex at = 0; at < sources.size(); ++at) sources[at] = fabric.takes_in_data(at);
    for (const SickSwitch& each : sick) {
        for (const Link& link : fabric.links_of(each.at)) {
            if (!each.is_lft_known && link.leads_to_switch()) sources[link.peer_switch] = true;
        }
    }
    return sources;
}

VlTurns collect_vl_turns(const Fabric& fabric, const LidMap& lids,
                         std::span<const Version> versions, const std::vector<bool>& active,
                         const std::vector<bool>& sources, const Workers& workers) {
    unsigned vls = 1;
    for (const Version& version : versions) vls = std::max(vls, version.vls->count);
    std::vector<VlTracer> tracers(workers.count(),
                                  VlTracer(fabric, versions, active, sources, vls));
    workers.for_each(fabric.endpoint_count(), [&](std::size_t endpoint, unsigned worker) {
        const LidBlock block = lids.block(static_cast<EndpointIndex>(endpoint));
        for (unsigned offset = 0; offset < block.size; ++offset)
            tracers[worker].trace(block.base + offset,
                                  fabric.endpoints()[endpoint].attached_switch);
    });
    VlTurns all = std::move(tracers.front().turns);
    for (const VlTracer& tracer : std::span(tracers).subspan(1)) {
        all.of_hosts.insert_all(tracer.turns.of_hosts);
        all.of_others.insert_all(tracer.turns.of_others);
    }
    return all;
}

std::vector<Turn> on_their_vls(const Fabric& fabric, std::span<const Turn> turns,
                               std::span<const VlAssignment* const> versions, unsigned sl,
                               const std::function<bool(SwitchIndex)>& sends) {
    const auto link_after = [&](Turn turn) {
        return fabric.link_index(fabric.links()[turn.in].peer_switch, turn.out);
    };
    const auto vls_after = [&](Turn turn) {
        return vls_taken(versions, fabric.reverse(turn.in), link_after(turn), sl);
    };
    std::map<LinkIndex, VlSet> vls_of_link;
    for (const Turn turn : turns) {
        vls_of_link[link_after(turn)] |= vls_after(turn);
        if (const SwitchIndex at = fabric.links()[turn.in].owner; sends(at))
            vls_of_link[turn.in] |=
                vls_taken(versions, fabric.link_index(at, management_port), turn.in, sl);
    }
    std::vector<Turn> found;
    for (const Turn turn : turns)
        for_each_pairing(turn, vls_of_link[turn.in], vls_after(turn),
                         [&](Turn on_vls) { found.push_back(on_vls); });
    return found;
}

}  // namespace ibweave
