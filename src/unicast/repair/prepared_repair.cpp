// Does most of the work for lost cables, the fault that cannot wait, while all is well.
//
// Idea. The allowed steps, the loads and a copy of the LFTs are set aside. While the order of the
// switches holds, a lost cable changes the allowed steps to only a few targets. For all the others,
// only the entries of the switches at its ends can have gone bad.
//
// Cost. A look at the LFTs of those switches, and a move for each route that used the cable.

#include "unicast/repair/prepared_repair.hpp"

#include <algorithm>

#include "support/sequences.hpp"
#include "tables/path_selection.hpp"
#include "topology/recognise/lateral_links.hpp"
#include "topology/updown/rank_repair.hpp"

namespace ibweave {

namespace {

std::vector<SwitchIndex> owners_of(const Fabric& fabric, std::span<const LinkIndex> links) {
    std::vector<SwitchIndex> owners;
    for (const LinkIndex link : links) owners.push_back(fabric.links()[link].owner);
    sort_and_drop_repeats(owners);
    return owners;
}

}  // namespace

std::unique_ptr<PreparedRepair> PreparedRepair::after(RepairContext context,
                                                      const UnicastRouting& routing) {
    if (routing.descents != Descents::All || context.home.descents() != Descents::All ||
        repair_ranks(context.graph, context.home.ranks(), context.hierarchy.depth) !=
            std::vector(1, routing.rank))
        return nullptr;
    return std::make_unique<PreparedRepair>(PreparedRepair(std::move(context), routing));
}

PreparedRepair::PreparedRepair(RepairContext context, const UnicastRouting& routing)
    : before_(std::move(context)),
      updown_(before_.updown_under(routing.rank, routing.descents)),
      start_{routing.lfts, routing.lfts,
             count_loads(updown_, routing.lfts, before_.request.workers)},
      may_omit_cables_(before_.links() == Links::WithoutLateral &&
                       !is_bipartite(before_.request.topology.graph())) {}

bool PreparedRepair::suits(const Topology& later, std::span<const LinkIndex> lost) const {
    const Fabric& fabric = later.fabric();
    if (may_omit_cables_ &&
        later.graph(Links::WithoutLateral) != updown_.graph.remainder_in(fabric))
        return false;
    return std::ranges::all_of(owners_of(fabric, lost),
                               [&](SwitchIndex at) { return keeps_its_rank(fabric, at); });
}

bool PreparedRepair::keeps_its_rank(const Fabric& later, SwitchIndex at) const {
    const Ranks& rank = updown_.hierarchy.rank;
    const auto is_left = [&](LinkIndex link) { return later.links()[link].leads_to_switch(); };
    const auto leads_up = [&](const Bundle& bundle) {
        return rank[bundle.peer] < rank[at] &&
               std::ranges::any_of(updown_.graph.links(bundle), is_left);
    };
    return rank[at] == 0 || std::ranges::any_of(updown_.graph.neighbours(at), leads_up);
}

UnicastRouting PreparedRepair::run(const Request& later, std::span<const LinkIndex> lost) && {
    start_.cable_ends = owners_of(later.fabric, lost);
    const UpDownContext updown(std::move(updown_), later, start_.cable_ends);
    UnicastRouting routing = before_.repair(updown, Reach::Overloads, std::move(start_));
    // The hosts' positions take long to find, and choose nothing while each has one LID.
    if (later.lids.lmc() > 0)
        routing.path_selection = select_by_separation(
            later.fabric, later.topology.hierarchy(before_.order, before_.links()).host_switches);
    return routing;
}

}  // namespace ibweave
