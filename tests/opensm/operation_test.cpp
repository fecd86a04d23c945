// Drains, flaps and options, as an operator meets them in the real opensm.

#include <csignal>

#include "harness/text.hpp"
#include "opensm/status_fixture.hpp"
#include "opensm/wire_fixture.hpp"

namespace ibweave::testing {

namespace {

class InService : public OnTheWire {
protected:
    void start_with_policy(const Words& shape, const std::string& options = "") {
        policy.write("policy.json", "{}");
        setup = recorded(
            {.options = options + " ibweave.policy=" + (policy.path() / "policy.json").string()});
        start(shape, setup);
        ASSERT_TRUE(reaches_state(live->scratch(), "in_charge"));
    }

    Outcome operate(const Words& command) const { return ask(live->scratch(), command); }
    nlohmann::json status() const { return status_in(live->scratch()); }

    Scratch policy;
    SmSetup setup;
};

TEST_F(InService, ASpineIsDrainedPulledAndPutBackWithNoPacketDropped) {
    start_with_policy({"mport", "8", "3"});
    const Installed first = *installed;
    for (const char* name : {"L3-00000", "L3-00005", "L2-00000"}) {
        const SwitchIndex spine = switch_named(*whole, name);
        const std::size_t heavy_sweeps = live->times_logged("LIDs at LMC");
        const Outcome drained = operate({"drain", name});
        EXPECT_EQ(drained.status, 0) << drained.errors;
        EXPECT_THAT(drained.output, HasSubstr("is drained, and safe to pull"));
        EXPECT_THAT(live->log(), HasSubstr(drained.output.substr(0, drained.output.find('\n'))));
        EXPECT_EQ(live->times_logged("LIDs at LMC"), heavy_sweeps);
        const Writes leaving = judge_writes();
        EXPECT_TRUE(leaving.stages > 0 && leaving.blanked == 0 && !leaving.drop) << name;
        expect_sound();

        const Installed before = *installed;
        live->change("Unlink " + name_of(spine));
        settle();
        EXPECT_TRUE(comes_to_show(live->scratch(), "/drains/0/state", "absent"));
        const Installed pulled = on_switches();
        for (const EndpointIndex host : hosts_of(*whole)) {
            const Lid lid = whole->endpoints()[host].lid;
            for_each_difference(before.lfts.column(lid), pulled.lfts.column(lid),
                                [&](SwitchIndex at) { EXPECT_EQ(at, spine); });
        }
        EXPECT_TRUE(pulled.mfts == before.mfts);

        live->change("ReLink " + name_of(spine));
        settle();
        forget_the_wire();
        EXPECT_TRUE(installed->lfts == before.lfts);
        EXPECT_EQ(operate({"undrain", name}).status, 0);
        const Writes returning = judge_writes();
        EXPECT_TRUE(returning.blanked == 0 && !returning.drop) << name;
        EXPECT_TRUE(installed->mfts == before.mfts) << name;
        // The last drain changes the order of the switches, which the trees then hold on to.
        const bool do_routes_wait = name == std::string_view("L2-00000");
        EXPECT_EQ(installed->lfts != first.lfts, do_routes_wait) << name;
        EXPECT_EQ(live->times_logged("[IBW135]") > 0, do_routes_wait) << name;
    }
    EXPECT_THAT(live->log(),
                AllOf(Not(HasSubstr("ERROR")), HasSubstr("switch down: \"L3-00005\"")));
}

TEST_F(InService, ADrainOutlivesARestartEvenWithABadPolicy) {
    start_with_policy({"mport", "8", "2"});
    policy.write("policy.json", R"({"version": 1, "drain": ["L2-00001", "L1-00002:5"]})");
    live->await_log("is drained, and safe to pull", 2);
    const Lfts drained = on_switches().lfts;
    EXPECT_FALSE(drained == installed->lfts);
    for (int restart = 0; restart < 2; ++restart) {
        live->stop_sm();
        live->start_sm_and_wait(setup);
        live->await_log("is drained, and safe to pull", 2);
        EXPECT_TRUE(on_switches().lfts == drained);
        policy.write("policy.json", "{");
    }
}

TEST_F(InService, ARefusedOrMisspeltDrainLeavesThePolicyAsItWas) {
    start_with_policy({"mport", "4", "2"});
    const Outcome refused = operate({"drain", "L1-00003"});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.output, AllOf(HasSubstr("would cut off 2 hosts"), HasSubstr("00007")));
    for (const Words& parts : {Words{"L1-00003"},
                               {"L2-0001"},
                               {"L2-00000", "L2-0001"},
                               {"L2-00000:77"},
                               {"node00001"}}) {
        Words command{"drain", "--force"};
        command.insert(command.end(), parts.begin(), parts.end());
        EXPECT_EQ(operate(command).status, 1) << parts.back();
    }
    EXPECT_EQ(operate({"drain", "L2-0001", "--wait", "0"}).status, 1);
    EXPECT_EQ(operate({"drain", "0x1234"}).status, 1);
    EXPECT_EQ(policy.read("policy.json"), "{}");
    EXPECT_EQ(operate({"drain", "0x1234", "--wait", "0"}).status, 0);
    EXPECT_TRUE(comes_to_show(live->scratch(), "/drains/0/state", "absent"));
    policy.write("policy.json", R"({"drain": ["L1-00003"]})");
    live->await_log("[IBW151]");
    EXPECT_EQ(judge_writes().stages, 0U);
    live->stop_sm();
    EXPECT_THAT(operate({"drain", "L2-00000"}).errors, HasSubstr("NOT IN CHARGE: stopped"));
}

TEST_F(InService, ADrainLeavesHalfOfTheUplinksUnlessItIsForced) {
    start_with_policy({"mport", "8", "2"});
    ASSERT_EQ(operate({"drain", "L2-00000", "L2-00001"}).status, 0);
    const std::string half = policy.read("policy.json");
    forget_the_wire();
    for (const char* part : {"L2-00002", "L1-00003:8"}) {
        const Outcome refused = operate({"drain", part});
        EXPECT_EQ(refused.status, 1);
        EXPECT_THAT(refused.output, HasSubstr("with 1 of its 4 uplinks"));
    }
    EXPECT_EQ(policy.read("policy.json"), half);
    EXPECT_EQ(judge_writes().stages, 0U);
    EXPECT_THAT(operate({"status"}).output, Not(HasSubstr("[IBW157]")));

    const Outcome forced = operate({"drain", "L2-00002", "--force"});
    EXPECT_EQ(forced.status, 0);
    EXPECT_THAT(forced.errors, HasSubstr("and 7 more under half"));
    EXPECT_EQ(operate({"drain", "L2-00002"}).status, 0);
    EXPECT_THAT(operate({"status"}).output, HasSubstr("[IBW157]"));
    EXPECT_EQ(operate({"undrain", "L2-00002"}).status, 0);
    EXPECT_THAT(operate({"status"}).output, Not(HasSubstr("[IBW157]")));
}

TEST_F(InService, UplinksThatHaveDiedCountAgainstTheHalfEvenAfterARestart) {
    start_with_policy({"mport", "8", "2"});
    const auto lose = [&](const char* spine) {
        live->change("Unlink " + name_of(switch_named(*whole, spine)));
        settle();
    };
    lose("L2-00000");
    lose("L2-00001");
    live->stop_sm();
    live->start_sm_and_wait(setup);
    ASSERT_TRUE(reaches_state(live->scratch(), "in_charge"));
    EXPECT_THAT(operate({"drain", "L2-00002"}).output, HasSubstr("with 1 of its 4 uplinks"));
    lose("L2-00002");
    EXPECT_TRUE(eventually([&] {
        return occurrences(operate({"status", "--prometheus"}).output, "IBW157") == 1;
    }));
    EXPECT_EQ(live->times_logged("[IBW157]"), 1U);
}

TEST_F(InService, ASubtreeKeepsHalfOfItsUplinksToo) {
    start_with_policy({"mport", "4", "3"});
    EXPECT_EQ(operate({"drain", "L3-00000", "L3-00002"}).status, 0);
    EXPECT_THAT(operate({"drain", "L3-00001"}).output,
                AllOf(HasSubstr("the subtree of leaf"), HasSubstr("1 of its 4 uplinks")));
}

TEST_F(InService, DrainAndUndrainCanBeRepeatedAndSayWhatTheyDid) {
    start_with_policy({"mport", "8", "2"});
    const auto json_of = [&](const char* command, const std::string& part) {
        const Outcome outcome = operate({command, part, "--json"});
        EXPECT_EQ(outcome.status, 0) << outcome.errors;
        return nlohmann::json::parse(outcome.output);
    };
    const SwitchIndex root = installed->mfts.at(groups[0].lid).back().owner;
    const std::string spine = whole->switches()[root].description;
    for (const bool is_first : {true, false}) {
        const nlohmann::json drained = json_of("drain", spine);
        EXPECT_EQ(drained["changed"], is_first);
        EXPECT_EQ(drained["drains"][0]["state"], "drained");
        EXPECT_EQ(drained["trees_cut"] > 0, is_first);
    }
    for (const bool is_first : {true, false})
        EXPECT_EQ(json_of("undrain", to_string(whole->switches()[root].guid))["changed"], is_first);
    EXPECT_THAT(status()["drains"], IsEmpty());

    const SwitchIndex next = on_switches().mfts.at(groups[0].lid).back().owner;
    EXPECT_THAT(operate({"drain", whole->switches()[next].description}).output,
                HasSubstr("was cut for a moment"));
}

TEST_F(InService, ACommandAsksForARebalance) {
    start_with_policy({"mport", "8", "2"});
    for (const std::size_t times : {1, 2}) {
        EXPECT_THAT(operate({"rebalance"}).output, HasSubstr("rebalanced: "));
        EXPECT_EQ(live->times_logged("rebalanced 4 groups"), times);
    }
}

TEST_F(InService, ALinkThatFlapsTwentyTimesChangesTheTablesThreeTimes) {
    start_with_policy({"mport", "8", "2"}, "ibweave.flap-hold=3600");
    const int changes = status()["changes"];
    const std::size_t written = live->times_logged("written in");
    for (int half = 0; half < 40; ++half) {
        toggle(cables[5]);
        settle();
    }
    EXPECT_TRUE(comes_to_show(live->scratch(), "/changes", changes + 3));
    EXPECT_EQ(live->times_logged("written in"), written + 3);
    EXPECT_TRUE(comes_to_show(live->scratch(), "/damped/0/flaps", 19));
    for (const char* event : {"cable down: ", "cable up: "})
        EXPECT_EQ(live->times_logged(event + cable_name(*whole, cables[5])), 20U);
    expect_sound();
}

TEST_F(InService, AHoldEndsByItself) {
    start_with_policy({"mport", "8", "2"}, "ibweave.flap-hold=1");
    for (int half = 0; half < 4; ++half) {
        toggle(cables[5]);
        settle();
    }
    EXPECT_THAT(live->log(), HasSubstr("[IBW152]"));
    live->await_log("has ended");
    EXPECT_TRUE(eventually([&] { return status()["damped"].empty(); }));
    EXPECT_TRUE(on_switches().lfts == installed->lfts);
}

TEST_F(InService, OptionsAreReloadedOrSaidToNeedARestart) {
    start({"mport", "4", "2"}, {}, 0);
    std::string conf = live->scratch().read("opensm.conf");
    live->scratch().write("policy.json", R"({"drain": ["L2-00000"]})");
    live->scratch().write("opensm.conf", conf +
                                             "event_plugin_options ibweave.stage-pause=7 "
                                             "ibweave.vls=2 ibweave.policy=policy.json\n");
    settle();
    EXPECT_EQ(live->times_logged("a restart is needed for ibweave.vls=2 [IBW153]"), 1U);
    EXPECT_TRUE(comes_to_show(live->scratch(), "/options/stage-pause", "7"));
    EXPECT_TRUE(comes_to_show(live->scratch(), "/options/vls", "1"));
    EXPECT_TRUE(comes_to_show(live->scratch(), "/drains/0/state", "drained"));
    EXPECT_TRUE(comes_to_show(live->scratch(), "/advice/0/code", 153));
    // The status may still be that of the sweep before, but the log is not.
    const auto written = live->times_logged("written in");
    for (const char* line : {"event_plugin_options ibweave.polcy=policy.json\n", ""}) {
        live->scratch().write("opensm.conf", conf + line);
        settle();
        EXPECT_TRUE(comes_to_show(live->scratch(), "/drains/0/state", "drained")) << line;
        EXPECT_EQ(live->times_logged("written in"), written) << line;
    }
    EXPECT_TRUE(eventually([&] {
        return status()["advice"][0]["text"].dump().find("needed for ibweave.policy=") !=
               std::string::npos;
    }));
}

TEST_F(InOpenSm, TheLogSaysWhichQosSettingsAreOverridden) {
    simulate({"mport", "4", "2"});
    const std::string qos =
        "qos TRUE\nqos_swe_vlarb_low 0:9\nqos_sl2vl 0,1,2,3,0,0,0,0,0,0,0,0,0,0,0,0";
    live->start_sm_and_wait({.extra = qos});
    EXPECT_THAT(live->log(), Not(HasSubstr("IBW110")));
    live->start_sm_and_wait({.options = "ibweave.multicast-sl=3", .extra = qos});
    live->sweep();
    EXPECT_EQ(live->times_logged("multicast-sl overrides qos_sl2vl, qos_swe_vlarb_low [IBW110]"),
              1U);
}

TEST_F(InOpenSm, AStructureThatIsLaidOutOtherwiseStopsTheEngine) {
    for (const std::string header : {"osm_switch", "osm_port", "osm_multicast", "osm_madw"}) {
        simulate({"mport", "4", "2"});
        live->start_sm({.engine = "ibweave", .library_path = IBWEAVE_MISMATCHED_DIR "/" + header});
        live->await_log("SUBNET UP");
        EXPECT_THAT(live->log(), AllOf(HasSubstr("differs [IBW201]"), HasSubstr("minhop tables")))
            << header;
    }
}

TEST_F(InOpenSm, PreflightFindsWhatWouldStopThePlugin) {
    simulate({"mport", "4", "2"});
    const std::string lines = "event_plugin_name ibweave\nrouting_engine ibweave,no_fallback\n";
    const auto check = [&](const std::string& conf,
                           const std::string& library = IBWEAVE_PLUGIN_DIR) {
        live->scratch().write("next.conf", conf);
        const Outcome outcome = live->try_client({IBWEAVE_COMMAND, "preflight", "-F", "next.conf"},
                                                 {"LD_LIBRARY_PATH=" + library});
        return fmt::format("{}: {}", outcome.status, outcome.errors);
    };
    const auto fails_with = [](const char* text) {
        return AllOf(::testing::StartsWith("1: "), HasSubstr(text));
    };
    const Scratch broken;
    broken.write("libibweave.so", "not a library");
    live->scratch().write("policy.json", R"({"drain": [""]})");
    EXPECT_EQ(check(lines), "0: ");
    EXPECT_EQ(check("routing_engine minhop\n", broken.path()), "0: ");
    EXPECT_THAT(check(lines, broken.path()), fails_with("does not load"));
    EXPECT_THAT(check(lines, IBWEAVE_MISMATCHED_DIR "/debug"),
                fails_with("another build of OpenSM"));
    EXPECT_THAT(check("routing_engine ibweave\n"), fails_with("event_plugin_name does not"));
    EXPECT_THAT(check(lines + "event_plugin_options ibweave.vsl=2\n"), fails_with("unknown key"));
    EXPECT_THAT(check(lines + "event_plugin_options ibweave.policy=policy.json\n"),
                fails_with("policy.json:1: "));
}

}  // namespace

}  // namespace ibweave::testing
