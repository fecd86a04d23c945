// Multicast loses no packet unless something forces it.

#include "harness/judged_history.hpp"
#include "harness/scheduler.hpp"

namespace ibweave::testing {

namespace {

bool may_take_something_away(const Event& event) {
    using enum Event::Kind;
    return event.kind == LinkDown || event.kind == SwitchDown || event.kind == Leave ||
           event.kind == Drain;
}

/// Faults, returns, joins and leaves, and among them the drain of a cable and its end.
std::vector<EventBatch> draw_events(const History& history) {
    std::vector<EventBatch> batches = random_history(history.emulated, 16, draw(0, 9999));
    const std::vector<LinkIndex> cables = cables_between_switches(history.fabric);
    const LinkIndex part = cables[draw<std::size_t>(0, cables.size() - 1)];
    batches.insert(batches.begin() + draw(0, 7), {{Event::Kind::Drain, part}});
    batches.insert(batches.begin() + draw(8, 16), {{Event::Kind::Undrain, part}});
    return batches;
}

/// The trees that lack, after some stage, a port that they had `before` and that is still cabled.
std::set<Lid> trees_cut(const OfflineSubnet& subnet, const StoredTrees& before) {
    std::set<Lid> cut;
    for (const Stage& stage : subnet.rollout().stages()) {
        for (const auto& [lid, tree] : stage.trees) {
            if (!before.contains(lid)) continue;
            const MulticastTree old = tree_on(subnet.fabric(), before.at(lid).installed);
            if (!std::ranges::includes(tree, old)) cut.insert(lid);
        }
    }
    return cut;
}

}  // namespace

TEST(KeptBranches, AChangeThatNothingForcesCutsNone) {
    check_property(80, [&] {
        History history(draw_small_shape(), draw(1U, 8U), {.threads = 1});
        history.emulator.omit_advice();
        const std::vector<EventBatch> batches = draw_events(history);
        if (!leaves_a_switch(history.emulated, batches)) return discard_case();
        OfflineSubnet& subnet = history.emulator.subnet();
        Scheduler scheduler(history.fabric, 1);
        for (const EventBatch& batch : batches) {
            const StoredTrees before = subnet.state().trees;
            const bool owes_a_drain = !std::ranges::all_of(subnet.last().drains(), is_done);
            if (draw(0, 3) == 0) {
                scheduler.step();
                subnet.intent.settings.jobs = scheduler.jobs();
            }
            const Transition change = history.change(batch);
            // A return may let a drain go ahead that was refused.
            if (owes_a_drain || may_take_something_away(batch.front())) continue;
            EXPECT_THAT(trees_cut(subnet, before), IsEmpty());
            EXPECT_EQ(total_of(change.stages).trees_cut, 0U);
            EXPECT_EQ(total_of(change.stages).blanked, 0U);
        }
    });
}

TEST(KeptBranches, ATreeInDimensionOrderStaysOnItsDetourToo) {
    const Fabric mesh(grid({4, 4}, false));
    Group group{.receivers = hosts_of(mesh), .senders = {hosts_of(mesh).front()}};
    const std::vector<LinkIndex> cables = cables_between_switches(mesh);
    for (const LinkIndex cable : std::span(cables).first(4)) {
        EmulatedFabric emulated(mesh, {group});
        Emulator emulator({.threads = 1}, std::nullopt);
        emulator.omit_advice();
        emulator.play(emulated, {});
        emulator.play(emulated, {{Event::Kind::LinkDown, cable}});
        const StoredTrees before = emulator.subnet().state().trees;
        emulator.play(emulated, {{Event::Kind::LinkUp, cable}});
        EXPECT_THAT(trees_cut(emulator.subnet(), before), IsEmpty()) << cable;
    }
}

}  // namespace ibweave::testing
