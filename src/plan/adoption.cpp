// Keeps the LFTs that an earlier ibweave has installed, when its state is lost or out of date.
//
// Idea. LFTs count as ours if they have no gaps, keep to some up*/down* order, and are about as
// well balanced as those that we would install. With that order they make a state, which is
// repaired.
//
// Invariant. The result is a repair like any other, and is verified. A wrong guess costs only time.
//
// Cost. One repair for each rule of descent, at the first sweep only.

#include "plan/adoption.hpp"

#include <set>

#include "metrics/quality.hpp"
#include "plan/engine_chain.hpp"
#include "update/ranks_behind.hpp"

namespace ibweave {

namespace {

/// Each of our LIDs is routed by all switches but those that are newer than the tables. ftree and
/// updn leave out routes between switches.
bool has_no_gaps(const Lfts& read) {
    std::vector<bool> is_set_up(read.switch_count());
    std::vector<bool> has_gap(read.switch_count());
    for (Lid lid{1}; lid <= read.highest_lid(); lid = lid + 1) {
        const std::span<const Port> column = read.column(lid);
        if (std::ranges::count(column, no_port) == std::ssize(column)) continue;
        for (SwitchIndex at = 0; at < column.size(); ++at) {
            (column[at] == no_port ? has_gap : is_set_up)[at] = true;
            if (has_gap[at] && is_set_up[at]) return false;
        }
    }
    return true;
}

std::optional<UnicastState> state_behind(const Lfts& read, const Request& request,
                                         const Candidate& proposed) {
    const UnicastRouting& routing = *proposed.own;
    // Engines that do not balance have no choice to keep, and VLs cannot be told from the LFTs.
    if (!routing.load.is_known() || routing.vls.count > 1 || !has_no_gaps(read))
        return std::nullopt;
    // A snapshot has a column for each LID, also for one that is newer than the switches' top.
    const Lfts lfts = read.up_to(request.lids.highest());
    const std::optional<Ranks> ranks = ranks_behind(request.fabric, lfts, routing.rank);
    if (!ranks) return std::nullopt;
    return UnicastState{.engine = std::string(proposed.engine->name()),
                        .installed = snapshot_of(request.fabric, request.lids, lfts, *ranks),
                        .home = proposed.home,
                        .home_load = routing.load,
                        .uses_lateral_links = routing.uses_lateral_links,
                        .vls = record_of(request.fabric, routing.vls)};
}

/// On the cabling of the home routes, LFTs that differ from them are those of a later rebalance,
/// and so are home now.
void inherit(UnicastState& state, const Start& known) {
    state.grid = known.state->grid;
    state.host_order = known.state->host_order;
    state.jobs = known.state->jobs;
    if (!known.delta.from_home.any()) return;
    state.home = known.state->home_routes();
    state.home_load = known.state->home_load;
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
    return kept.repaired && 2 * kept.entries_changed() <= proposed.entries_changed() &&
           measure_quality(request, kept.own->lfts)
               .is_within(clearly_more, measure_quality(request, proposed.own->lfts));
}

}  // namespace

std::optional<Adoption> adopt_read_lfts(const Prover& prover, const ReadTables& read,
                                        const Candidate& proposed) {
    const Scene& scene = prover.scene;
    const Start& start = prover.start;
    const std::optional<Lfts> restricted = scene.usable.restrict(read.lfts);
    std::optional<UnicastState> state =
        state_behind(restricted ? *restricted : read.lfts, scene.request, proposed);
    if (!state) return std::nullopt;
    const bool inherits = start.state != nullptr && proposed.repaired;
    if (inherits) inherit(*state, start);
    const StoredTrees trees = inherits ? start.trees : StoredTrees{};
    const auto repair_under = [&](Descents descents) {
        const auto guess = std::make_shared<UnicastState>(*state);
        guess->installed.descents = descents;
        if (!guess->home) guess->home = guess->installed;
        add_lost_cables(guess->installed, scene.request.fabric);
        Remarks unheard{log_nothing};
        return Adoption{guess, trees,
                        repair({scene, prover.algorithms,
                                Start(scene.usable, guess.get(), trees, &read), unheard, true})};
    };
    Adoption best = repair_under(Descents::All);
    for (const Descents descents : {Descents::Needed, Descents::SparingHosts}) {
        if (best.kept.entries_changed() == 0) break;
        Adoption other = repair_under(descents);
        if (other.kept.entries_changed() < best.kept.entries_changed()) best = std::move(other);
    }
    if (!is_worth_keeping(scene.request, best.kept, proposed)) return std::nullopt;
    return best;
}

}  // namespace ibweave
