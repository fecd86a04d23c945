// Repairs lost cables, the fault that cannot wait, from work done before.
//
// Idea. The paths, the loads and a copy of the tables are set aside while all is well. While the
// order of the switches holds, a lost cable changes the approach to only a few targets. For all the
// others, only the entries of the switches at its ends can have gone bad.
//
// Invariant. The tables are those that the repair from memory would give.
//
// Cost. A look at the tables of those switches, and a move for each route that used the cable.

#include "unicast/prepared_repair.hpp"

#include "support/sorting.hpp"
#include "topology/lateral_links.hpp"
#include "topology/rank_mending.hpp"
#include "unicast/host_order.hpp"

#include <algorithm>

namespace ibweave {

namespace {

std::vector<SwitchIndex> owners_of(const Fabric& fabric, std::span<const LinkIndex> links) {
    std::vector<SwitchIndex> owners;
    for (const LinkIndex link : links) owners.push_back(fabric.links()[link].owner);
    sort_and_drop_repeats(owners);
    return owners;
}

}  // namespace

std::unique_ptr<PreparedRepair> PreparedRepair::after(Situation situation,
                                                      const UnicastRouting& routing) {
    if (routing.descents != Descents::All || situation.plan.descents() != Descents::All ||
        mend_ranks(situation.graph, situation.plan.ranks(), situation.hierarchy.depth) !=
            std::vector(1, routing.rank))
        return nullptr;
    return std::make_unique<PreparedRepair>(PreparedRepair(std::move(situation), routing));
}

PreparedRepair::PreparedRepair(Situation situation, const UnicastRouting& routing)
    : before_(std::move(situation)),
      installed_(routing.tables),
      terrain_(before_.terrain(routing.rank, routing.descents)),
      tables_(installed_),
      loads_(count_loads(terrain_, installed_, before_.workers)),
      may_omit_cables_(!before_.memory.uses_lateral_links &&
                       !is_bipartite(SwitchGraph(before_.fabric))) {}

bool PreparedRepair::suits(const Fabric& later, std::span<const LinkIndex> lost) const {
    if (may_omit_cables_ && without_lateral_links(later) != terrain_.graph.remainder_in(later))
        return false;
    return std::ranges::all_of(owners_of(later, lost),
                               [&](SwitchIndex at) { return keeps_its_rank(later, at); });
}

bool PreparedRepair::keeps_its_rank(const Fabric& later, SwitchIndex at) const {
    const std::vector<std::uint32_t>& rank = terrain_.hierarchy.rank;
    const auto is_left = [&](LinkIndex link) { return later.links()[link].leads_to_switch(); };
    const auto leads_up = [&](const Bundle& bundle) {
        return rank[bundle.peer] < rank[at] &&
               std::ranges::any_of(terrain_.graph.links(bundle), is_left);
    };
    return rank[at] == 0 || std::ranges::any_of(terrain_.graph.neighbours(at), leads_up);
}

UnicastRouting PreparedRepair::run(const Fabric& later, std::span<const LinkIndex> lost) && {
    const std::vector<SwitchIndex> bereft = owners_of(later, lost);
    const Terrain terrain(std::move(terrain_), later, bereft, before_.ignore_speeds,
                          before_.workers);
    const auto suspects = [&](SwitchIndex target) -> std::span<const SwitchIndex> {
        return std::ranges::binary_search(terrain.upset, target) ? before_.all_switches : bereft;
    };
    const Amendments amendments = mend_entries(terrain, before_.lids, before_.sources(false),
                                               suspects, tables_, before_.workers);
    for_each_loaded(terrain, amendments, [&](const Target&, const Amendment& amendment) {
        move_loads(before_.fabric, installed_.column(amendment.lid), tables_.column(amendment.lid),
                   amendment.replaced, loads_);
    });
    UnicastRouting routing = before_.even_out(terrain, amendments, std::move(tables_),
                                              std::move(loads_), Reach::Overloads);
    // The hosts' positions take long to find, and choose nothing while each has one LID.
    if (before_.lids.lmc() > 0)
        routing.path_selection =
            select_by_separation(later, before_.hierarchy_of(later, terrain.graph).host_switches);
    return routing;
}

}  // namespace ibweave
