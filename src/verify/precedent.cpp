// Verifies only what a repair has touched.
//
// Idea. The turns towards one LID depend on no other. So the turns of revised tables are among the
// precedent's and those of the revised LIDs, and if these together close no cycle, neither do they.
// Which LIDs are revised is found here by comparing the tables, and not taken from the engine.
//
// Invariant. Every LID outside a revision has the entries that were checked, on cables that still
// exist.
//
// Cost. Two passes over all entries for a precedent, made before it is needed. For a revision, one
// memcmp of the tables, and a look at each lost port's table.

#include "verify/precedent.hpp"

#include "support/sorting.hpp"
#include "verify/mix.hpp"
#include "verify/unicast_check.hpp"

#include <algorithm>
#include <stdexcept>

namespace ibweave {

namespace {

TurnSet collect_turns_of_hosts(const Fabric& fabric, const LidMap& lids,
                               const UnicastTables& tables, const Workers& workers) {
    Mix unchanged(fabric, std::vector(fabric.link_count(), true));
    unchanged.add_unicast(lids, tables, tables, workers);
    return unchanged.turns_of_hosts();
}

bool same_parts(const Fabric& one, const Fabric& other) {
    const auto switch_as_routed = [](const Switch& node) {
        return std::pair(node.guid, node.port_count);
    };
    const auto endpoint_as_routed = [](const Endpoint& port) {
        return std::tuple(port.kind, port.attached_switch, port.attached_port);
    };
    return std::ranges::equal(one.switches(), other.switches(), {}, switch_as_routed,
                              switch_as_routed) &&
           std::ranges::equal(one.endpoints(), other.endpoints(), {}, endpoint_as_routed,
                              endpoint_as_routed);
}

bool same_cable(const Link& one, const Link& other) {
    return one.peer_switch == other.peer_switch && one.peer_port == other.peer_port &&
           one.rate == other.rate;
}

}  // namespace

Precedent::Precedent(const Fabric& routed, const LidMap& addresses, const UnicastTables& proven,
                     const Workers& workers)
    : fabric(routed),
      lids(addresses),
      tables(proven),
      turns(collect_turns(fabric, lids, tables, workers).value()),
      turns_of_hosts(collect_turns_of_hosts(fabric, lids, tables, workers)) {}

std::optional<std::vector<LinkIndex>> Precedent::links_lost(const Fabric& later,
                                                            const LidMap& later_lids) const {
    if (lids != later_lids || !same_parts(fabric, later)) return std::nullopt;
    std::vector<LinkIndex> lost;
    for (LinkIndex index = 0; index < fabric.link_count(); ++index) {
        const Link& was = fabric.links()[index];
        const Link& is = later.links()[index];
        if (is.leads_to_switch() && !same_cable(was, is)) return std::nullopt;
        if (was.leads_to_switch() && !is.leads_to_switch()) lost.push_back(index);
    }
    return lost;
}

Revision Precedent::revision(const UnicastTables& later, std::span<const LinkIndex> lost,
                             const Workers& workers) const {
    if (later.switch_count() != tables.switch_count() ||
        later.highest_lid() != tables.highest_lid())
        throw std::invalid_argument("the tables are those of another fabric");
    std::vector<Lid> revised = differing_lids(tables, later, workers);
    for (Lid lid{1}; lid <= tables.highest_lid(); lid = lid + 1) {
        const auto is_taken = [&](LinkIndex index) {
            return later.column(lid)[fabric.links()[index].owner] == fabric.links()[index].port;
        };
        if (std::ranges::any_of(lost, is_taken)) revised.push_back(lid);
    }
    sort_and_drop_repeats(revised);
    return {*this, std::move(revised)};
}

}  // namespace ibweave
