// Keeps the LFTs that an earlier ibweave has installed, when its state is lost or out of date.
//
// Idea. LFTs count as ours if they have no gaps, keep to some up*/down* order, and are about as
// well balanced as those that we would install. With that order they make a state, which is
// repaired.
//
// Invariant. The result is a repair like any other, and is verified. A wrong guess costs only time.
//
// Cost. One repair for each rule of descent, at the first sweep only.

#include "subnet/adoption.hpp"

#include "metrics/quality.hpp"
#include "update/held_ranks.hpp"

namespace ibweave {

namespace {

/// A snapshot has a column for each LID, also for one that is newer than the switches' top.
Lfts up_to(Lid highest, const Lfts& held) {
    Lfts lfts(held.switch_count(), highest);
    for (Lid lid{1}; lid <= std::min(highest, held.highest_lid()); lid = lid + 1)
        std::ranges::copy(held.column(lid), lfts.column(lid).begin());
    return lfts;
}

/// Each of our LIDs is routed by all switches but those that are newer than the tables. ftree and
/// updn leave out routes between switches.
bool has_no_gaps(const Lfts& held) {
    std::vector<bool> is_set_up(held.switch_count());
    std::vector<bool> has_gap(held.switch_count());
    for (Lid lid{1}; lid <= held.highest_lid(); lid = lid + 1) {
        const std::span<const Port> column = held.column(lid);
        if (std::ranges::count(column, no_port) == std::ssize(column)) continue;
        for (SwitchIndex at = 0; at < column.size(); ++at) {
            (column[at] == no_port ? has_gap : is_set_up)[at] = true;
            if (has_gap[at] && is_set_up[at]) return false;
        }
    }
    return true;
}

}  // namespace

std::vector<RoutingState> states_behind(const HeldLfts& held, const Request& request,
                                        std::string_view engine_asked, const Candidate& proposed,
                                        const std::optional<RoutingState>& known) {
    const UnicastRouting& routing = proposed.routing;
    // Engines that do not balance have no choice to keep, and VLs cannot be told from the LFTs.
    if (routing.load.peak == 0 || routing.vls.count > 1 || routing.embedding ||
        held.lfts.highest_lid() == no_lid || !has_no_gaps(held.lfts))
        return {};
    const Lfts lfts = up_to(request.lids.highest(), held.lfts);
    const std::optional<Ranks> ranks = ranks_behind(request.fabric, lfts, routing.rank);
    if (!ranks) return {};
    RoutingState state{.engine_asked = std::string(engine_asked),
                       .engine = std::string(proposed.engine->name()),
                       .installed = snapshot_of(request.fabric, request.lids, lfts, *ranks),
                       .plan = routing.plan,
                       .planned_load = routing.load,
                       .uses_lateral_links = routing.uses_lateral_links,
                       .vls_asked = request.vls,
                       .vls = record_of(request.fabric, routing.vls)};
    if (known && proposed.repaired) {
        state.plan = known->planned();
        state.planned_load = known->planned_load;
        state.trees = known->trees;
        state.grid = known->grid;
    }
    std::vector<RoutingState> states(2, state);
    states[0].installed.descents = routing.descents;
    states[1].installed.descents =
        routing.descents == Descents::All ? Descents::Needed : Descents::All;
    return states;
}

bool is_worth_adopting(const Request& request, const Candidate& kept, const Candidate& proposed) {
    return kept.repaired && 2 * entries_changed(kept) <= entries_changed(proposed) &&
           measure_quality(request, kept.routing.lfts)
               .is_within(clearly_more, measure_quality(request, proposed.routing.lfts));
}

}  // namespace ibweave
