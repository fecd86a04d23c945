// Does most of the work for lost cables, the fault that cannot wait, while all is well.
//
// Idea. The allowed steps and the loads are set aside. While the order of the
// switches holds, a lost cable changes the allowed steps to only a few targets. For all the others,
// only the entries of the switches at its ends can have gone bad.
//
// Cost. A look at the LFTs of those switches, and a move for each route that used the cable.
// Only the columns that change are copied.

#include "unicast/repair/prepared_repair.hpp"

#include <algorithm>

#include "support/sequences.hpp"
#include "topology/recognise/lateral_links.hpp"
#include "unicast/balance/lid_offset.hpp"

namespace ibweave {

PreparedRepair::PreparedRepair(RepairContext context, const UnicastRouting& routing)
    : before_(std::move(context)),
      updown_(before_.updown_under(routing.rank, routing.descents)),
      installed_(routing.lfts),
      may_omit_cables_(before_.links() == Links::WithoutLateral &&
                       !is_bipartite(before_.request.topology.graph())) {
    const Request& request = before_.request;
    for (unsigned offset = 0; offset < 1U << request.lids.lmc(); ++offset) {
        const LidOffset some(updown_, request.lids, offset, 0);
        loads_.push_back(count_loads(updown_, some.targets(), installed_, request.workers));
    }
    before_.path_selection = routing.path_selection;
}

bool PreparedRepair::keeps_its_order(std::span<const LinkIndex> lost) const {
    const Ranks& rank = updown_.hierarchy.rank;
    const auto is_left = [&](LinkIndex link) { return !std::ranges::binary_search(lost, link); };
    return std::ranges::all_of(owners_of(updown_.fabric, lost), [&](SwitchIndex at) {
        const auto leads_up = [&](const Bundle& bundle) {
            return rank[bundle.peer] < rank[at] &&
                   std::ranges::any_of(updown_.graph.links(bundle), is_left);
        };
        return rank[at] == 0 || std::ranges::any_of(updown_.graph.neighbours(at), leads_up);
    });
}

bool PreparedRepair::keeps_its_graph(const Topology& later, std::span<const LinkIndex> lost) const {
    return !may_omit_cables_ ||
           later.graph(Links::WithoutLateral) == updown_.graph.without(updown_.fabric, lost);
}

/// An entry goes bad if its cable is lost, or if the distance or the freedom of either end changes.
std::vector<std::vector<SwitchIndex>> PreparedRepair::find_suspects(
    const UpDownContext& later, std::span<const LinkIndex> lost) const {
    const Fabric& fabric = later.fabric;
    const LidMap& lids = before_.request.lids;
    std::vector<std::vector<SwitchIndex>> suspects(fabric.switch_count());
    for (const LinkIndex index : lost) {
        const Link& link = fabric.links()[index];
        for (const Lid lid : lids_by_port(installed_, link.owner, link.port)) {
            if (lids.owner(lid) != no_index)
                suspects[fabric.endpoints()[lids.owner(lid)].attached_switch].push_back(link.owner);
        }
    }
    for (const SwitchIndex target : later.changed_targets) {
        const AllowedSteps before = updown_.paths.allowed(target);
        const AllowedSteps after = later.paths.allowed(target);
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            if (after.agrees_with(before, at)) continue;
            suspects[target].push_back(at);
            for (const Bundle& bundle : later.graph.neighbours(at))
                suspects[target].push_back(bundle.peer);
        }
    }
    for (std::vector<SwitchIndex>& some : suspects) sort_and_drop_repeats(some);
    return suspects;
}

PreparedRepair::Result PreparedRepair::run(const Request& later,
                                           std::span<const LinkIndex> lost) const {
    auto updown = std::make_shared<const UpDownContext>(updown_, later, lost);
    const KnownStart start{installed_, loads_, find_suspects(*updown, lost)};
    UnicastRouting routing = before_.repair(*updown, Reach::Overloads, &start);
    return {std::move(routing), std::move(updown)};
}

}  // namespace ibweave
