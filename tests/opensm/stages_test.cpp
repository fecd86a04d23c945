// What the real OpenSM sends to the switches while the tables change, as recorded on the wire.

#include <csignal>
#include <random>

#include "opensm/wire_fixture.hpp"

namespace ibweave::testing {

namespace {

class OnTheWireOf : public OnTheWire, public ::testing::WithParamInterface<Words> {};

TEST_P(OnTheWireOf, NoStageCanLoopAndAReturnDropsNoPacket) {
    start(GetParam(), recorded());
    std::mt19937_64 random(1);
    std::size_t most_stages = 0;
    for (int step = 0; step < 12; ++step) {
        const bool returns = random() % 3 < down.size();
        const LinkIndex cable = returns ? *down.begin() : cables[random() % cables.size()];
        toggle(cable);
        settle();
        const Writes writes = judge_writes();
        most_stages = std::max(most_stages, writes.stages);
        if (!down.contains(cable)) {
            EXPECT_FALSE(writes.drop) << step;
            EXPECT_EQ(writes.blanked, 0U) << step;
        }
    }
    expect_sound();
    EXPECT_GT(most_stages, 1U);
    EXPECT_THAT(live->log(), AllOf(Not(HasSubstr("ERROR")), Not(HasSubstr("IBW128"))));
}

INSTANTIATE_TEST_SUITE_P(Shape, OnTheWireOf,
                         ::testing::Values(Words{"mport", "8", "3"}, Words{"torus", "5,6"},
                                           Words{"dragonfly", "4", "1", "2"},
                                           Words{"random", "30", "4", "1"}),
                         [](const auto& shape) { return shape.param.front(); });

TEST_F(OnTheWire, ASwitchOverFromAnotherEngineAndItsTreesIsStaged) {
    for (const char* engine : {"updn", "nue"}) {
        const Scratch roots;
        roots.write("roots", "0x0200000001000000\n");
        start({"torus", "5,6"},
              {.extra = "root_guid_file " + (roots.path() / "roots").string(),
               .engine = engine,
               .plugins = "(null)"},
              0);
        groups = {request("join", *whole, 1, every(4, 0, *whole))};
        settle();
        ASSERT_THAT(live->log(), HasSubstr(std::string(engine) + " tables configured"));
        live->stop_sm();
        forget_the_wire();
        live->start_sm_and_wait(recorded({.options = "ibweave.rejoin-time=3600"}));
        settle();
        EXPECT_GT(judge_writes().stages, 2U) << engine;
        expect_sound();
    }
}

TEST_F(OnTheWire, AReturningSwitchBlanksNoEntry) {
    start({"torus", "5,6"}, recorded());
    live->change("Unlink " + name_of(14));
    settle();
    toggle(cables[40]);
    settle();
    live->change("ReLink " + name_of(14));
    settle();
    EXPECT_THAT(live->log().substr(live->log().rfind("written in")), HasSubstr("no entry blanked"));
    EXPECT_TRUE(tables_are_sound(live->discover()));
}

TEST_F(OnTheWire, WritesThatAreLostAtRandomEndInSoundTables) {
    start({"torus", "5,6"}, recorded({.extra = "transaction_timeout 50\ntransaction_retries 0"}));
    const auto drop_writes = [&](int percent, int attribute) {
        for (SwitchIndex at = 1; at < whole->switch_count(); at += 2)
            live->change(fmt::format("Error {} {} {}", name_of(at), percent, attribute));
    };
    for (const int attribute : {25, 27}) {
        for (const LinkIndex cable : {cables[7], cables[31], cables[7], cables[31]}) {
            drop_writes(15, attribute);
            const std::size_t sweeps = live->times_logged("ibweave tables configured");
            toggle(cable);
            live->await_log("ibweave tables configured", sweeps + 1);
            live->sm().signal(SIGHUP);
            live->await_log("ibweave tables configured", sweeps + 2);
            drop_writes(0, attribute);
            settle();
            judge_writes();
            expect_sound();
        }
    }
    EXPECT_THAT(live->log(), AllOf(HasSubstr("(LinearForwardingTable)"),
                                   HasSubstr("(MulticastForwardingTable)")));
}

TEST_F(OnTheWire, AnSmThatIsStoppedAmongTheStagesLeavesAStateThatTheNextFinishes) {
    for (const int signal : {SIGKILL, SIGTERM}) {
        for (const int writes : {10, 45, 80}) {
            SCOPED_TRACE(fmt::format("signal {} at write {}", signal, writes));
            start({"torus", "5,6"}, {.engine = "nue", .plugins = "(null)"}, 0);
            live->stop_sm();
            live->start_sm(
                recorded({.environment = {fmt::format("SIGNAL_AT={} {}", writes, signal)}}));
            live->sm().wait();
            EXPECT_GT(judge_writes().stages, 0U);
            live->start_sm_and_wait(recorded());
            settle();
            EXPECT_GT(judge_writes().stages, 0U);
            expect_sound();
        }
    }
}

TEST_F(OnTheWire, ASwitchOverGoesOnRoundASwitchThatLeavesAStageUnanswered) {
    for (const char* engines : {"ibweave,no_fallback", "ibweave,minhop"}) {
        start({"torus", "5,6"}, {.engine = "nue", .plugins = "(null)"}, 0);
        live->stop_sm();
        make_sick(9, Sickness::mute_on(Sickness::lft).from_lft_write(1));
        live->start_sm_and_wait(recorded({.engine = engines}));
        settle();
        EXPECT_THAT(live->log(), AllOf(HasSubstr("IBW214"), Not(HasSubstr("minhop tables"))));
        EXPECT_GT(judge_writes().stages, 2U);
        heal(9);
        settle();
        live->await_log("takes its tables again");
        settle();
        judge_writes();
        expect_sound();
    }
}

TEST_F(OnTheWire, SwitchesThatMissOneDiscoveryAreReadWhenTheyReturn) {
    start({"torus", "5,6"}, recorded({.extra = "transaction_timeout 50\nsweep_on_trap FALSE"}), 0);
    const auto drop_node_info = [&](int percent) {
        for (const SwitchIndex at : {16, 17, 22, 23})
            live->change(fmt::format("Error {} {} 17", name_of(at), percent));
    };
    drop_node_info(100);
    settle();
    // A light sweep may follow the last heavy one, and would find the switches one by one.
    live->sm().signal(SIGSTOP);
    drop_node_info(0);
    forget_the_wire();
    live->sm().signal(SIGCONT);
    settle();
    const std::size_t differing = count_differences(installed->lfts, on_switches().lfts);
    EXPECT_THAT(live->log(), AllOf(HasSubstr("read 4 LFT blocks"),
                                   HasSubstr(fmt::format(": {} entries change", differing))));
    expect_sound();
}

TEST_F(OnTheWire, ASweepThatFindsNoSwitchWritesNoStage) {
    // A sweep for a trap could still be under way when the switches fall silent, and find some.
    start({"torus", "5,6"}, {.extra = "transaction_timeout 300\nsweep_on_trap FALSE"}, 0);
    toggle(cables[7]);
    settle();
    const std::size_t changes = live->times_logged("written in");
    for (SwitchIndex at = 0; at < whole->switch_count(); ++at)
        live->change("Error " + name_of(at) + " 100");
    settle();
    EXPECT_THAT(live->log(), HasSubstr("Removed port"));
    EXPECT_EQ(live->times_logged("written in"), changes);

    // OpenSM sweeps again unasked, and may route the first switches that answer without the rest.
    const std::size_t routings = live->times_logged("routed 30 switches");
    for (SwitchIndex at = 0; at < whole->switch_count(); ++at)
        live->change("Error " + name_of(at) + " 0");
    live->sweep();
    live->await_log("routed 30 switches", routings + 1);
    settle();
    expect_sound();
}

TEST_F(OnTheWire, RoutesLeaveAnUnhealthyLinkByStagesThatCountIt) {
    start({"torus", "5,6"}, recorded(spoilt("", 0)));
    for (const LinkIndex cable : {cables[7], cables[31], cables[44]}) {
        mark_unhealthy(std::array{cable});
        settle();
        EXPECT_GT(judge_writes().stages, 0U);
        PlainJudge judge(*whole);
        judge.send_unicast(find_owners(*whole), installed->lfts);
        EXPECT_TRUE(judge.finds_all_sound());
        EXPECT_FALSE(judge.host_routes.contains(cable));
    }
}

TEST_F(OnTheWire, ALeafWhoseUplinksAreAllUnhealthyKeepsItsRoutes) {
    start({"mport", "4", "3"}, recorded(spoilt("", 0)));
    const SwitchIndex leaf = switch_named(*whole, "L1-00003");
    mark_unhealthy(std::array{whole->link_index(leaf, Port{3}), whole->link_index(leaf, Port{4})});
    settle();
    EXPECT_EQ(judge_writes().stages, 0U);
    expect_sound();
}

TEST_F(OnTheWire, APortThatComesUpWithOneVlChangesNoRoute) {
    start({"torus", "5,5"}, recorded({.options = "ibweave.vls=4", .extra = "qos TRUE"}), 0);
    const Link& link = whole->links()[cables[9]];
    const Words port{std::to_string(number(whole->switches()[link.owner].lid)),
                     std::to_string(number(link.port))};
    const std::string maps = live->client({"smpquery", "sl2vl", port[0], port[1]});
    live->client({"ibportstate", port[0], port[1], "vls", "1"});
    live->sweep();
    EXPECT_EQ(live->client({"smpquery", "sl2vl", port[0], port[1]}), maps);
    EXPECT_THAT(live->client({"smpquery", "portinfo", port[0], port[1]}),
                ::testing::ContainsRegex("OperVLs:\\.*VL0-"));
    EXPECT_THAT(live->log(), AllOf(Not(HasSubstr("IBW107")), Not(HasSubstr("written in"))));
}

}  // namespace

}  // namespace ibweave::testing
