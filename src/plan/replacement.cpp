// Recognises a switch that has replaced another.
//
// Idea. Each cable of a new switch that ends at a known one votes for the absent switch which the
// home routes have at that port. One with most of the votes is replaced. The new switch is then
// known, and can vouch for its new neighbours.
//
// Invariant. Only the home routes and the order of the hosts change. A wrong guess costs balance,
// but no safety.
//
// Cost. A look-up for each switch, and a few for each cable of a new one.

#include "plan/replacement.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ibweave {

namespace {

using Rows = std::map<Guid, LftSnapshot::Row>;

/// no_index if there is none.
LftSnapshot::Row predecessor_of(SwitchIndex at, const Fabric& fabric, const LftSnapshot& home,
                                const Rows& rows) {
    std::map<LftSnapshot::Row, unsigned> votes;
    unsigned voters = 0;
    for (const Link& link : fabric.links_of(at)) {
        if (!link.leads_to_switch()) continue;
        const auto peer = rows.find(fabric.switches()[link.peer_switch].guid);
        if (peer == rows.end()) continue;
        ++voters;
        const std::vector<LftSnapshot::Cable>& cables = home.switches[peer->second].cables;
        const auto cable = std::ranges::find(cables, link.peer_port, &LftSnapshot::Cable::port);
        if (cable != cables.end() && cable->peer != no_index &&
            !fabric.find_switch(home.switches[cable->peer].guid))
            ++votes[cable->peer];
    }
    for (const auto& [row, count] : votes) {
        if (2 * count > voters) return row;
    }
    return no_index;
}

void hand_over(UnicastState& state, StoredTrees& trees, LftSnapshot::Row row, Guid successor) {
    if (!state.home) state.home = state.installed;
    const Guid absent = std::exchange(state.home->switches[row].guid, successor);
    if (state.host_order) {
        for (auto& [guid, port] : state.host_order->places)
            guid = guid == absent ? successor : guid;
    }
    for (auto& [lid, tree] : trees) {
        for (auto& [guid, port] : tree.home) guid = guid == absent ? successor : guid;
    }
}

}  // namespace

std::optional<UnicastState> inherit_places(const UnicastState& state, StoredTrees& trees,
                                           const Fabric& fabric, const Log& log) {
    std::optional<UnicastState> next;
    if (switches_on_both(state.home_routes(), fabric) == fabric.switch_count()) return next;
    Rows rows;
    for (LftSnapshot::Row row = 0; row < state.home_routes().switches.size(); ++row)
        rows[state.home_routes().switches[row].guid] = row;
    for (bool has_found_one = true; std::exchange(has_found_one, false);) {
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            const Guid guid = fabric.switches()[at].guid;
            if (rows.contains(guid)) continue;
            const LftSnapshot& home = (next ? *next : state).home_routes();
            const LftSnapshot::Row row = predecessor_of(at, fabric, home, rows);
            if (row == no_index) continue;
            log(Notice::Information,
                fmt::format("switch {} takes the place of {}", switch_name(fabric, at),
                            to_string(home.switches[row].guid)));
            hand_over(next ? *next : next.emplace(state), trees, row, guid);
            rows[guid] = row;
            has_found_one = true;
        }
    }
    return next;
}

}  // namespace ibweave
