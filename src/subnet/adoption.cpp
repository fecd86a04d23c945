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

#include <set>

#include "metrics/quality.hpp"
#include "update/held_ranks.hpp"

namespace ibweave {

namespace {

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

std::optional<RoutingState> state_behind(const Lfts& held, const Request& request,
                                         const Candidate& proposed) {
    const UnicastRouting& routing = proposed.routing;
    // Engines that do not balance have no choice to keep, and VLs cannot be told from the LFTs.
    if (routing.load.peak == 0 || routing.vls.count > 1 || routing.embedding || !has_no_gaps(held))
        return std::nullopt;
    // A snapshot has a column for each LID, also for one that is newer than the switches' top.
    const Lfts lfts = held.up_to(request.lids.highest());
    const std::optional<Ranks> ranks = ranks_behind(request.fabric, lfts, routing.rank);
    if (!ranks) return std::nullopt;
    return RoutingState{.engine = std::string(proposed.engine->name()),
                        .installed = snapshot_of(request.fabric, request.lids, lfts, *ranks),
                        .plan = routing.plan,
                        .planned_load = routing.load,
                        .uses_lateral_links = routing.uses_lateral_links,
                        .vls = record_of(request.fabric, routing.vls)};
}

/// On the plan's own cabling, LFTs that differ from it are those of a later rebalance, and so are
/// the plan now.
void inherit(RoutingState& state, const RoutingState& known, const Fabric& fabric) {
    state.trees = known.trees;
    state.grid = known.grid;
    state.jobs = known.jobs;
    if (!SnapshotView(known.planned(), fabric).change().any()) return;
    state.plan = known.planned();
    state.planned_load = known.planned_load;
}

/// An entry that leads nowhere shows that a cable has gone, if not where it led. A repair evens out
/// the loads only after such a loss.
void add_lost_cables(LftSnapshot& snapshot, const Fabric& fabric) {
    std::set<SwitchPort> dead_ends;
    for (const auto& [destination, column] : snapshot.columns) {
        for (SwitchIndex at = 0; at < column.entries.size(); ++at) {
            if (column.entries[at] == no_port) continue;
            const Link& link = fabric.link_at(at, column.entries[at]);
            if (!link.is_cabled()) dead_ends.insert({at, link.port});
        }
    }
    for (const auto [at, port] : dead_ends) {
        std::vector<LftSnapshot::Cable>& cables = snapshot.switches[at].cables;
        cables.insert(std::ranges::lower_bound(cables, port, {}, &LftSnapshot::Cable::port),
                      {port});
    }
}

bool is_worth_keeping(const Request& request, const Candidate& kept, const Candidate& proposed) {
    return kept.repaired && 2 * entries_changed(kept) <= entries_changed(proposed) &&
           measure_quality(request, kept.routing.lfts)
               .is_within(clearly_more, measure_quality(request, proposed.routing.lfts));
}

}  // namespace

std::optional<Adoption> adopt_held_lfts(const EngineChain::Start& start, const Request& request,
                                        const Settings& settings, const Engines& engines,
                                        const Candidate& proposed) {
    std::optional<RoutingState> state =
        start.service != nullptr
            ? state_behind(start.service->restrict(start.held->lfts), request, proposed)
            : state_behind(start.held->lfts, request, proposed);
    if (!state) return std::nullopt;
    if (start.state != nullptr && proposed.repaired) inherit(*state, *start.state, request.fabric);
    const auto repair_under = [&](Descents descents) {
        RoutingState guess = *state;
        guess.installed.descents = descents;
        if (!guess.plan) guess.plan = guess.installed;
        add_lost_cables(guess.installed, request.fabric);
        Candidate kept = EngineChain(request, settings, engines, log_nothing,
                                     {.state = &guess,
                                      .held = start.held,
                                      .service = start.service,
                                      .traffic = start.traffic})
                             .repair();
        return Adoption{std::move(guess), std::move(kept)};
    };
    Adoption best = repair_under(Descents::All);
    if (entries_changed(best.kept) > 0) {
        Adoption other = repair_under(Descents::Needed);
        if (entries_changed(other.kept) < entries_changed(best.kept)) best = std::move(other);
    }
    if (!is_worth_keeping(request, best.kept, proposed)) return std::nullopt;
    return best;
}

}  // namespace ibweave
