// Stages a repair that cannot be written at once, without a search.
//
// Idea. The switch at a lost cable gets a new way to the hosts behind it, often back up the tree.
// No host's route will take that way, but packets that still come by the old entries would, and
// that is what could loop. So entries that will be idle wait until those packets have stopped.
//
// Invariant. The verifier proves both stages.
//
// Cost. That of the revision, three times.

#include "update/idle_last.hpp"

#include "update/transition.hpp"

namespace ibweave {

namespace {

/// The changed entries that hosts' packets will meet, and the others.
std::array<Stage, 2> part_by_use(const Fabric& fabric, const Revision& revision,
                                 const Lfts& wanted) {
    std::array<Stage, 2> stages;
    std::vector<Lid> used_for(fabric.switch_count(), no_lid);
    for (const auto& [lid, switches, changed] : revision.lids) {
        for (SwitchIndex at : switches) {
            if (!fabric.takes_in_data(at)) continue;
            while (at != no_index && std::exchange(used_for[at], lid) != lid)
                at = fabric.link_at(at, wanted.entry(at, lid)).peer_switch;
        }
        for (const SwitchIndex at : std::span(switches).first(changed))
            stages[used_for[at] == lid ? 0 : 1].entries.push_back(
                {at, lid, revision.before.entry(at, lid), wanted.entry(at, lid)});
    }
    return stages;
}

}  // namespace

std::vector<Stage> stages_with_idle_entries_last(const Fabric& fabric,
                                                 const std::vector<bool>& active,
                                                 const Revision& revision, const Lfts& wanted,
                                                 const TreesOnSls& trees) {
    auto [used, idle] = part_by_use(fabric, revision, wanted);
    Lfts halfway = wanted.overlay();
    take_back(idle, halfway);
    const auto is_proven = [&](Stage& stage, const Lfts& before, const Lfts& after) {
        TransitionGraph graph(fabric, active);
        graph.add_revision(revision, before, after);
        for (const auto& [lid, old] : trees) graph.add_tree(old.tree, {}, old.sl);
        const Rewrites rewrites = count_rewrites(fabric, stage.entries);
        stage.figures = {
            .entries = rewrites.entries, .blocks = rewrites.blocks, .safety = graph.safety()};
        stage.graph = std::make_shared<const TransitionGraph>(std::move(graph));
        return stage.figures.safety != TransitionSafety::Unsafe;
    };
    if (!is_proven(used, revision.before, halfway) || !is_proven(idle, halfway, wanted)) return {};
    return {std::move(used), std::move(idle)};
}

}  // namespace ibweave
