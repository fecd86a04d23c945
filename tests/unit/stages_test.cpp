// The stages between two sets of tables, judged packet by packet.

#include "harness/judged_history.hpp"
#include "update/channel_order.hpp"
#include "update/lft_stages.hpp"

namespace ibweave::testing {

namespace {

bool is_a_fault(const Event& event) {
    return event.kind == Event::Kind::LinkDown || event.kind == Event::Kind::SwitchDown;
}

/// Every switch sends each LID by a random port, or by none.
Lfts draw_any_lfts(const Fabric& fabric, const Lfts& sound) {
    Lfts lfts = sound;
    for (int changes = draw(1, 200); changes > 0; --changes) {
        const SwitchIndex at = draw(0U, fabric.switch_count() - 1);
        const unsigned port = draw(0U, fabric.switches()[at].port_count + 1);
        lfts.column(static_cast<Lid>(draw(1U, number(sound.highest_lid()))))[at] =
            port <= fabric.switches()[at].port_count ? static_cast<Port>(port) : no_port;
    }
    return lfts;
}

}  // namespace

TEST(Stages, NoneCanLoopAndOnlyAFaultOrARebalanceDropsAPacket) {
    std::size_t most_stages = 0;
    std::uint64_t blanked = 0;
    check_property(60, [&] {
        History history(draw_small_shape(), draw(0U, 6U), {.threads = 1});
        history.emulator.omit_advice();
        const std::vector<EventBatch> batches = random_history(history.emulated, 16, draw(0, 9999));
        if (!leaves_a_switch(history.emulated, batches)) return discard_case();
        for (const EventBatch& batch : batches) {
            if (&batch == &batches[12])
                blanked += play_and_judge(history, {{Event::Kind::Rebalance}}).blanked;
            const Findings findings = play_and_judge(history, batch);
            most_stages = std::max(most_stages, findings.stages);
            if (is_a_fault(batch.front())) continue;
            EXPECT_FALSE(findings.drops);
            EXPECT_EQ(findings.blanked, 0U);
        }
    });
    if (!runs_all_cases()) return;
    EXPECT_GT(most_stages, 5U);
    EXPECT_GT(blanked, 0U);
}

TEST(Stages, NoneCanLoopOnSeveralVlsAndACablesReturnDropsNoPacket) {
    check_property(30, [&] {
        const Recipe& recipe = small_shapes[draw<std::size_t>(2, 6)];
        History history(generate_fabric(recipe), draw(0U, 3U), {.vls = draw(2U, 4U), .threads = 1});
        history.emulator.omit_advice();
        history.may_pass_over = true;
        const std::vector<EventBatch> batches = random_history(history.emulated, 14, draw(0, 9999));
        for (const EventBatch& batch : batches) {
            const SwitchIndex switches = history.emulator.subnet().fabric().switch_count();
            const Findings findings = play_and_judge(history, batch);
            const bool is_forced = is_a_fault(batch.front()) ||
                                   history.emulator.subnet().fabric().switch_count() != switches;
            EXPECT_TRUE(is_forced || !findings.drops);
        }
    });
}

TEST(Stages, LeadFromAnyTablesAtAllToTheWantedOnes) {
    check_property(80, [&] {
        const auto subnet = routed(draw(0, 1) == 0 ? draw_fabric() : draw_small_shape());
        const Fabric& fabric = subnet->fabric();
        const Lfts& wanted = subnet->unicast().lfts;
        if (fabric.switch_count() > 60) return discard_case();
        const StageJudge judge{fabric, subnet->lids()};
        Installed now{draw_any_lfts(fabric, wanted)};
        const Lfts installed = now.lfts;
        for (const Stage& stage : plan_lft_stages({fabric,
                                                   judge.active,
                                                   subnet->lids(),
                                                   installed,
                                                   wanted,
                                                   {},
                                                   {},
                                                   {},
                                                   Workers(1)})) {
            const Installed next = after_stage(now, stage);
            // Tables that loop by themselves are only blanked, until they do not.
            const bool only_blanks = std::ranges::all_of(
                stage.entries, [](const EntryChange& entry) { return entry.is == no_port; });
            EXPECT_FALSE(judge.can_loop(only_blanks ? next : now, next));
            EXPECT_TRUE(only_blanks || !judge.can_drop(now.lfts, next.lfts));
            now = next;
        }
        EXPECT_TRUE(now.lfts == wanted);
    });
}

TEST(Stages, TheJudgeFindsTheLoopAndTheDropOfAChangeMadeAtOnce) {
    History history(grid({6, 6}, true));
    const Installed whole{history.tables()};
    const LidMap lids = history.emulator.subnet().lids();
    const StageJudge judge{history.fabric, lids};
    unsigned loops = 0;
    unsigned drops = 0;
    for (const LinkIndex cable : cables_between_switches(history.fabric)) {
        history.play({{Event::Kind::LinkDown, cable}});
        loops += judge.can_loop({history.tables()}, whole) ? 1 : 0;
        drops += judge.can_drop(history.tables(), whole.lfts) ? 1 : 0;
        history.restore();
    }
    EXPECT_GT(loops, 20U);
    EXPECT_GT(drops, 20U);
}

TEST(Stages, ASafeRepairIsOneStageAndAReturnWaitsForTheActivation) {
    History history(mport(8, 3), 20);
    const std::vector<LinkIndex> cables = cables_between_switches(history.fabric);
    for (std::size_t index = 0; index < cables.size(); index += 17) {
        const Transition loss = history.change({{Event::Kind::LinkDown, cables[index]}});
        if (loss.at_once != TransitionSafety::Unsafe) {
            EXPECT_THAT(loss.stages,
                        ElementsAre(::testing::Field(&StageFigures::after_activation, false)));
        }
        const Transition back = history.change({{Event::Kind::LinkUp, cables[index]}});
        EXPECT_THAT(
            back.stages,
            AllOf(Not(IsEmpty()), Each(::testing::Field(&StageFigures::after_activation, true))));
    }
}

TEST(Stages, TreesThatAreToBeKeptLoseNoBranchWhenACableReturns) {
    std::map<bool, std::uint64_t> cuts;
    for (const bool keep_trees : {false, true}) {
        History history(mport(8, 3), 40, {.keep_trees = keep_trees});
        for (const EventBatch& batch : random_history(history.emulated, 80, 1)) {
            const Transition change = history.change(batch);
            if (!is_a_fault(batch.front())) cuts[keep_trees] += total_of(change.stages).trees_cut;
        }
    }
    EXPECT_GT(cuts[false], 0U);
    EXPECT_EQ(cuts[true], 0U);
}

TEST(Stages, VlsInTheStateCountOnlyWhileTheSwitchesHoldItsRoutes) {
    const auto on_four = routed(grid({5, 6}, true), {.vls = 4});
    const Fabric& fabric = on_four->fabric();
    const auto stages_from = [&](const Lfts& held) {
        OfflineSubnet subnet({.vls = 4}, log_nothing);
        subnet.controller.resume(epoch_of(on_four->state()));
        route_unicast(subnet, fabric, on_four->lids(), read_from(fabric, held));
        return figures_of(subnet.rollout().stages());
    };
    EXPECT_THAT(stages_from(on_four->unicast().lfts), IsEmpty());
    EXPECT_THAT(
        stages_from(routed(grid({5, 6}, true))->unicast().lfts),
        AllOf(Not(IsEmpty()), Each(::testing::Field(&StageFigures::after_activation, true))));
}

TEST(ChannelOrder, TakesATurnExactlyIfItClosesNoCycle) {
    check_property(40, [&] {
        const Fabric fabric(draw_small_shape());
        const std::vector<LinkIndex> cables = cables_between_switches(fabric);
        TurnSet kept(fabric);
        ChannelOrder order(fabric, kept);
        std::mt19937 random(draw(0, 9999));
        for (int trial = 0; trial < 300; ++trial) {
            TurnSet tried = kept;
            for (int turns = 0; turns < 3; ++turns) {
                const LinkIndex cable = cables[random() % cables.size()];
                const LinkIndex in = random() % 2 == 0 ? cable : fabric.reverse(cable);
                const auto onward = fabric.links_of(fabric.links()[in].peer_switch);
                const Turn turn{in, onward[random() % onward.size()].port};
                TurnSet with_it = tried;
                with_it.insert(turn);
                const bool fits = !has_cycle(fabric, with_it);
                ASSERT_EQ(order.try_turn(turn), fits);
                if (fits) tried = with_it;
            }
            if (random() % 2 == 0) {
                order.keep();
                kept = tried;
            }
            order.take_back();
        }
        EXPECT_TRUE(order.turns() == kept);
    });
}

TEST(Stages, OtherUsableVlsChangeNothingInATreeThatUsesOne) {
    OfflineSubnet subnet({.vls = 4}, fail_on_log);
    subnet.sweep(Fabric(mport(8, 3)));
    subnet.sweep(Fabric(mport(8, 3, {.dead_links = 3})));
    for (const unsigned usable : {1U, 4U}) {
        subnet.intent.settings.vls = usable;
        subnet.sweep(Fabric(mport(8, 3, {.dead_links = 3})));
        EXPECT_THAT(subnet.rollout().stages(), IsEmpty());
    }
}

/// In these two histories, a returning switch fits nowhere near its old place in the order.
TEST(Stages, AReturnBlanksNothingEvenIfItUpsetsTheOrderOrTheLateralLinks) {
    for (const std::uint64_t seed : {261, 692}) {
        History history(
            generate_fabric(
                {.shape = "random", .sizes = {"24", "4", "1"}, .damage = {.seed = seed}}),
            8);
        std::size_t played = 0;
        unsigned judged = 0;
        for (const EventBatch& batch : random_history(history.emulated, 250, seed)) {
            if (++played == 225) history.play({{Event::Kind::Rebalance}});
            const Step step = history.play(batch);
            if (is_a_fault(batch.front())) continue;
            ++judged;
            EXPECT_EQ(total_of(step.transition->stages).blanked, 0U) << seed << " " << played;
        }
        EXPECT_GT(judged, 50U);
    }
}

}  // namespace ibweave::testing
