// Dependencies between lanes.
//
// Idea. A switch picks a packet's lane from its service level and the ports it comes and goes by.
// So the lane on a link depends on the link before, and a dependency on three links in a row.
// Packets are followed from every switch, but only until they leave a switch by a port and on a
// level that an earlier packet for the same LID did.
//
// Cost. For each entry, a step for each service level that passes it. In parallel over the LIDs.

#include "verify/lane_turns.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace ibweave {

namespace {

using LaneSet = unsigned;

LaneSet lanes_taken(std::span<const Lanes* const> versions, LinkIndex in, LinkIndex out,
                    unsigned level) {
    LaneSet lanes = 0;
    for (const Lanes* version : versions) lanes |= 1U << number(version->lane(in, out, level));
    return lanes;
}

template <typename Visit>
void for_each_pairing(Turn turn, LaneSet before, LaneSet after, Visit visit) {
    for (; before != 0; before &= before - 1) {
        turn.in_lane = static_cast<Lane>(std::countr_zero(before));
        for (LaneSet rest = after; rest != 0; rest &= rest - 1) {
            turn.out_lane = static_cast<Lane>(std::countr_zero(rest));
            visit(turn);
        }
    }
}

class LaneTracer {
public:
    LaneTracer(const Fabric& fabric, std::span<const Version> versions,
               const std::vector<bool>& active, unsigned lanes)
        : turns{TurnSet(fabric, lanes), TurnSet(fabric, lanes)},
          fabric_(fabric),
          versions_(versions),
          active_(active),
          exits_(fabric.switch_count()) {
        for (const Version& version : versions) lanes_.push_back(version.lanes);
    }

    void trace(Lid lid, SwitchIndex target) {
        for (SwitchIndex at = 0; at < exits_.size(); ++at) find_exits(at, lid);
        for (const bool hosts : {true, false}) {
            for (SwitchIndex source = 0; source < exits_.size(); ++source) {
                if ((fabric_.hosts_on(source) > 0) != hosts) continue;
                for (const Lanes* lanes : lanes_)
                    send(source, lanes->level(source, target),
                         hosts ? turns.of_hosts : turns.of_others);
            }
        }
    }

    LaneTurns turns;

private:
    struct Exit {
        LinkIndex link;
        LinkIndex arrival;  ///< The port at its far end.
        SwitchIndex next;
        unsigned levels_seen = 0;
    };

    void find_exits(SwitchIndex at, Lid lid) {
        exits_[at].clear();
        for (const Version& version : versions_) {
            const Port port = version.tables->entry(at, lid);
            if (number(port) >= fabric_.links_of(at).size()) continue;
            const LinkIndex link = fabric_.link_index(at, port);
            const SwitchIndex next = fabric_.links()[link].peer_switch;
            if (next != no_index && active_[link] &&
                std::ranges::count(exits_[at], link, &Exit::link) == 0)
                exits_[at].push_back({link, fabric_.reverse(link), next});
        }
    }

    void send(SwitchIndex source, unsigned level, TurnSet& found) {
        arrivals_.emplace_back(source, fabric_.link_index(source, management_port));
        while (!arrivals_.empty()) {
            const auto [at, in] = arrivals_.back();
            arrivals_.pop_back();
            for (Exit& exit : exits_[at]) {
                if (exit.link == in) continue;
                note_turns(exit, lanes_taken(lanes_, in, exit.link, level), level, found);
                if ((exit.levels_seen >> level & 1) == 0)
                    arrivals_.emplace_back(exit.next, exit.arrival);
                exit.levels_seen |= 1U << level;
            }
        }
    }

    void note_turns(const Exit& exit, LaneSet lanes, unsigned level, TurnSet& found) const {
        for (const Exit& onward : exits_[exit.next]) {
            if (onward.link == exit.arrival) continue;
            for_each_pairing({exit.link, fabric_.links()[onward.link].port}, lanes,
                             lanes_taken(lanes_, exit.arrival, onward.link, level),
                             [&](Turn turn) { found.insert(turn); });
        }
    }

    const Fabric& fabric_;
    std::span<const Version> versions_;
    const std::vector<bool>& active_;
    std::vector<const Lanes*> lanes_;
    std::vector<std::vector<Exit>> exits_;  ///< By switch, for the present LID.
    std::vector<std::pair<SwitchIndex, LinkIndex>> arrivals_;
};

}  // namespace

LaneTurns collect_lane_turns(const Fabric& fabric, const LidMap& lids,
                             std::span<const Version> versions, const std::vector<bool>& active,
                             const Workers& workers) {
    unsigned lanes = 1;
    for (const Version& version : versions) lanes = std::max(lanes, version.lanes->count);
    std::vector<LaneTracer> tracers(workers.count(), LaneTracer(fabric, versions, active, lanes));
    workers.for_each(fabric.endpoint_count(), [&](std::size_t endpoint, unsigned worker) {
        const LidBlock block = lids.block(static_cast<EndpointIndex>(endpoint));
        for (unsigned offset = 0; offset < block.size; ++offset)
            tracers[worker].trace(block.base + offset,
                                  fabric.endpoints()[endpoint].attached_switch);
    });
    LaneTurns all = std::move(tracers.front().turns);
    for (const LaneTracer& tracer : std::span(tracers).subspan(1)) {
        all.of_hosts.insert_all(tracer.turns.of_hosts);
        all.of_others.insert_all(tracer.turns.of_others);
    }
    return all;
}

std::vector<Turn> on_their_lanes(const Fabric& fabric, std::span<const Turn> turns,
                                 std::span<const Lanes* const> versions, unsigned level,
                                 const std::function<bool(SwitchIndex)>& sends) {
    const auto link_after = [&](Turn turn) {
        return fabric.link_index(fabric.links()[turn.in].peer_switch, turn.out);
    };
    const auto lanes_after = [&](Turn turn) {
        return lanes_taken(versions, fabric.reverse(turn.in), link_after(turn), level);
    };
    std::map<LinkIndex, LaneSet> lanes_of_link;
    for (const Turn turn : turns) {
        lanes_of_link[link_after(turn)] |= lanes_after(turn);
        if (const SwitchIndex at = fabric.links()[turn.in].owner; sends(at))
            lanes_of_link[turn.in] |=
                lanes_taken(versions, fabric.link_index(at, management_port), turn.in, level);
    }
    std::vector<Turn> found;
    for (const Turn turn : turns)
        for_each_pairing(turn, lanes_of_link[turn.in], lanes_after(turn),
                         [&](Turn laned) { found.push_back(laned); });
    return found;
}

}  // namespace ibweave
