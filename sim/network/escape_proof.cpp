// Proves an adaptive routing free of deadlock (Duato, 1993).
//
// Idea. The adaptive VL may have cycles, as a packet can leave it for an escape VL at any switch. A
// worm that holds one escape channel may by then have gone on over adaptive ones, so that channel
// depends on the escape of every switch that the worm can so reach.
//
// Invariant. A channel is taken off the graph only when no other that is left depends on it.
//
// Cost. For each pair of switches, a search of the adaptive moves between them.

#include "network/escape_proof.hpp"

#include <set>

#include "verify/dependencies.hpp"

namespace ibweave {

namespace {

using Moves = std::vector<GridRouting::Move>;
using ChannelGraph = std::vector<std::set<ChannelIndex>>;

bool is_escape(GridRouting::Move move) {
    return move.vl != GridRouting::adaptive_vl;
}

void add_escapes_within_reach(const Fabric& fabric, const std::vector<Moves>& moves,
                              SwitchIndex start, std::set<ChannelIndex>& channels) {
    std::vector<bool> seen(moves.size());
    for (std::vector<SwitchIndex> pending{start}; !pending.empty();) {
        const SwitchIndex at = pending.back();
        pending.pop_back();
        for (const GridRouting::Move move : moves[at]) {
            const SwitchIndex next = fabric.links()[move.link].peer_switch;
            if (is_escape(move)) {
                channels.insert(channel_of(fabric, move.link, move.vl));
            } else if (!seen[next]) {
                seen[next] = true;
                pending.push_back(next);
            }
        }
    }
}

bool is_acyclic(const ChannelGraph& graph) {
    std::vector<unsigned> waiters(graph.size());
    for (const auto& awaited : graph) {
        for (const ChannelIndex channel : awaited) ++waiters[channel];
    }
    std::vector<ChannelIndex> removed;
    for (ChannelIndex channel = 0; channel < graph.size(); ++channel) {
        if (waiters[channel] == 0) removed.push_back(channel);
    }
    for (std::size_t next = 0; next < removed.size(); ++next) {
        for (const ChannelIndex channel : graph[removed[next]]) {
            if (--waiters[channel] == 0) removed.push_back(channel);
        }
    }
    return removed.size() == graph.size();
}

}  // namespace

bool has_sound_escape(const Fabric& fabric, const MoveRule& moves) {
    ChannelGraph graph(std::size_t{fabric.link_count()} * number(GridRouting::adaptive_vl));
    for (SwitchIndex target = 0; target < fabric.switch_count(); ++target) {
        std::vector<Moves> towards(fabric.switch_count());
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            if (at != target && std::ranges::none_of(towards[at] = moves(at, target), is_escape))
                return false;
        }
        for (const Moves& some : towards) {
            for (const GridRouting::Move move : some) {
                if (is_escape(move))
                    add_escapes_within_reach(fabric, towards, fabric.links()[move.link].peer_switch,
                                             graph[channel_of(fabric, move.link, move.vl)]);
            }
        }
    }
    return is_acyclic(graph);
}

}  // namespace ibweave
