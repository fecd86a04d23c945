// Judges the stages of each step in a history, packet by packet.

#pragma once

#include "harness/history.hpp"
#include "harness/stage_judge.hpp"
#include "topology/generate/recipe.hpp"

namespace ibweave::testing {

inline Installed after_stage(Installed tables, const Stage& stage) {
    for (const EntryChange& entry : stage.entries) {
        EXPECT_EQ(tables.lfts.entry(entry.at, entry.lid), entry.was);
        tables.lfts.column(entry.lid)[entry.at] = entry.is;
    }
    for (const auto& [lid, tree] : stage.trees) tables.mfts[lid] = tree;
    std::erase_if(tables.mfts, [](const auto& entry) { return entry.second.empty(); });
    return tables;
}

/// Paths to a switch that is new have never had another SL.
inline VlAssignment vls_in_use(const OfflineSubnet& subnet, const RoutingState& earlier) {
    const SnapshotView view(earlier.in_switches(), subnet.fabric());
    VlAssignment vls = vls_on(subnet.fabric(), earlier.vls_in_switches());
    for (SwitchIndex one = 0; vls.count > 1 && one < subnet.fabric().switch_count(); ++one) {
        for (SwitchIndex other = 0; other < one; ++other) {
            if (view.row_of(one) == no_index || view.row_of(other) == no_index)
                vls.sls[pair_index(one, other)] =
                    static_cast<std::uint8_t>(subnet.unicast().vls.sl(one, other));
        }
    }
    return vls;
}

struct Findings {
    bool drops = false;
    std::size_t stages = 0;
    std::uint64_t blanked = 0;
};

/// Writes the last sweep's stages over the tables of `earlier`. None may loop, and they must end in
/// the sweep's tables.
inline Findings judge_stages(const OfflineSubnet& subnet, const RoutingState& earlier) {
    const Fabric& fabric = subnet.fabric();
    const SnapshotView view(earlier.in_switches(), fabric);
    const Lfts first = view.lfts();
    const Lid highest = std::max(first.highest_lid(), subnet.lids().highest());
    const Installed last = after_stage({subnet.unicast().lfts.up_to(highest), subnet.mfts()}, {});
    Installed now{first.up_to(highest)};
    for (const auto& [lid, tree] : earlier.trees) now.mfts[lid] = tree_on(fabric, tree.installed);

    const StageJudge before_activation{fabric, subnet.lids(), view.known_links(),
                                       vls_in_use(subnet, earlier)};
    const StageJudge after_activation{
        .fabric = fabric, .lids = subnet.lids(), .vls = subnet.unicast().vls};
    Findings findings{.stages = subnet.rollout().stages().size()};
    for (const Stage& stage : subnet.rollout().stages()) {
        Installed next = after_stage(now, stage);
        if (subnet.rollout().update()->is_at_once) next.lfts = last.lfts;
        const StageJudge& judge =
            stage.figures.after_activation ? after_activation : before_activation;
        EXPECT_FALSE(judge.can_loop(now, next));
        EXPECT_NE(stage.figures.safety, TransitionSafety::Unsafe);
        EXPECT_LE(stage.figures.blanked, count_blanked(now.lfts, next.lfts, last.lfts));
        findings.drops |= judge.can_drop(now.lfts, next.lfts);
        findings.blanked += stage.figures.blanked;
        now = std::move(next);
    }
    EXPECT_TRUE(now.lfts == last.lfts);
    EXPECT_TRUE(after_stage(now, {}).mfts == last.mfts);
    return findings;
}

/// With few switches left from before, there are no stages to judge, and the case does not count.
inline Findings play_and_judge(History& history, const EventBatch& batch) {
    const RoutingState earlier = history.emulator.subnet().state();
    history.play(batch);
    if (2 * switches_on_both(earlier.home_routes(), history.emulator.subnet().fabric()) <
        history.emulator.subnet().fabric().switch_count()) {
        discard_case();
        return {};
    }
    return judge_stages(history.emulator.subnet(), earlier);
}

inline const std::vector<Recipe> small_shapes{{"mport", {"4", "3"}},
                                              {"mport", {"6", "3"}},
                                              {"torus", {"5,5"}},
                                              {"mesh", {"4,4"}},
                                              {"dragonfly", {"3", "1", "2"}},
                                              {"random", {"20", "3", "1"}},
                                              {"random", {"24", "4", "2"}},
                                              {"dragonfly+", {"3", "3", "2", "2"}}};

inline Inventory draw_small_shape() {
    return generate_fabric(small_shapes[draw<std::size_t>(0, small_shapes.size() - 1)]);
}

}  // namespace ibweave::testing
