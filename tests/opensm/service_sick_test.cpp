// `ibweave serve` beside switches that do not give or take their tables.

#include "opensm/service_fixture.hpp"

namespace ibweave::testing {

namespace {

TEST_F(UnderTheFileEngine, ASwitchThatDoesNotAnswerStopsNoRepair) {
    for (const auto& [error, ailment] : {std::pair("100 25", "does not give its LFT"),
                                         {"100 27", "does not give its MFT"},
                                         {"100", "routes go round"}}) {
        service.reset();
        start_both({"mport", "8", "2"}, 1);
        const Lfts first = installed->lfts;
        const SwitchIndex sick = switch_named(*whole, "L2-00001");
        live->change(fmt::format("Error {} {}", name_of(sick), error));
        ASSERT_NO_FATAL_FAILURE(expect_a_repair_round(sick, uplink("L1-00003", 7), ailment));
        live->change(fmt::format("Error {} 0", name_of(sick)));
        toggle(uplink("L1-00003", 7));
        expect_a_return_to(first);
    }
}

/// The SM moves the tree's root to a leaf, where it conflicts with the routes between switches.
TEST_F(UnderTheFileEngine, ARepairRoundASickSpineClosesNoLoopWithTheSmsTree) {
    start_both({"mport", "8", "2"}, 1);
    const SwitchIndex sick = switch_named(*whole, "L2-00001");
    live->change(fmt::format("Error {} 100 27", name_of(sick)));
    expect_a_repair_round(sick, uplink("L1-00003", 5), "does not give its MFT");
}

TEST_F(UnderTheFileEngine, ASwitchThatTakesNoLftStopsNoRepair) {
    for (const Sickness sickness :
         {Sickness::deaf_to(Sickness::lft), Sickness::busy_for(Sickness::lft, Sickness::sets)}) {
        service.reset();
        start_both({"mport", "8", "2"});
        const Lfts first = installed->lfts;
        const SwitchIndex sick = switch_named(*whole, "L2-00001");
        make_sick(sick, sickness);
        ASSERT_NO_FATAL_FAILURE(
            expect_a_repair_round(sick, uplink("L1-00003", 6), "does not take its LFT"));
        EXPECT_EQ(ask(home, {"drain", "L2-00002"}).status, 0) << log();
        EXPECT_EQ(ask(home, {"undrain", "L2-00002"}).status, 0) << log();
        heal(sick);
        toggle(uplink("L1-00003", 6));
        expect_a_return_to(first);
    }
}

TEST_F(UnderTheFileEngine, APartThatASwitchGoesOnUsingIsNotCalledDrained) {
    start_both({"mport", "8", "2"});
    const SwitchIndex leaf = switch_named(*whole, "L1-00003");
    make_sick(leaf, Sickness::deaf_to(Sickness::lft));
    home.write("policy.json", R"({"drain": ["L2-00000"]})");
    ASSERT_TRUE(comes_to_show(home, "/drains/0/state", "refused")) << log();
    expect_sound();
    heal(leaf);
    EXPECT_TRUE(comes_to_show(home, "/drains/0/state", "drained")) << log();
    expect_sound();
}

TEST_F(UnderTheFileEngine, ACableThatUnknownMasksMayUseIsNotCalledDrained) {
    start_both({"mport", "8", "2"});
    request("join", *whole, 1, {hosts_of(*whole)[0], hosts_of(*whole)[4]});
    settle();
    const SwitchIndex root = on_switches().mfts.rbegin()->second.back().owner;
    live->change(fmt::format("Error {} 100 27", name_of(root)));
    const std::string cable = whole->switches()[root].description + ":8";
    home.write("policy.json", nlohmann::json{{"drain", {cable}}}.dump());
    EXPECT_TRUE(comes_to_show(home, "/drains/0/state", "unicast_only")) << log();
    live->change(fmt::format("Error {} 0", name_of(root)));
    EXPECT_TRUE(comes_to_show(home, "/drains/0/state", "drained")) << log();
}

TEST_F(UnderTheFileEngine, ASilentSwitchBehindActiveLinksStopsNoRepair) {
    for (const bool is_known : {true, false}) {
        service.reset();
        start_sm({"mport", "8", "2"});
        const SwitchIndex sick = switch_named(*whole, "L2-00001");
        move_the_sickness_to_the_service();
        if (!is_known) make_sick(sick, Sickness::silent());
        launch(reload_command(), {"--timeout", "200", "--retries", "1"});
        ASSERT_TRUE(reaches_state(home, "in_charge")) << log();
        make_sick(sick, Sickness::silent());
        ASSERT_NO_FATAL_FAILURE(expect_a_repair_round(
            sick, uplink("L1-00003", 5), is_known ? "its links are Active" : "no answer through"));
        heal(sick);
        EXPECT_TRUE(comes_to_show(home, "/errors", nlohmann::json::array())) << log();
        expect_sound();
    }
}

TEST_F(UnderTheFileEngine, ASwitchThatASilentLeafMayUseIsNotCalledDrained) {
    for (const bool is_known : {true, false}) {
        service.reset();
        start_sm({"mport", "8", "2"});
        move_the_sickness_to_the_service();
        const SwitchIndex leaf = switch_named(*whole, "L1-00003");
        if (!is_known) make_sick(leaf, Sickness::silent());
        launch(reload_command(), {"--timeout", "200", "--retries", "1"});
        ASSERT_TRUE(reaches_state(home, "in_charge")) << log();
        make_sick(leaf, Sickness::silent());
        ASSERT_TRUE(eventually([&] { return !status_in(home)["errors"].empty(); })) << log();
        home.write("policy.json", R"({"drain": ["L2-00000"]})");
        ASSERT_TRUE(comes_to_show(home, "/drains/0/state", "refused")) << log();
        heal(leaf);
        ASSERT_TRUE(comes_to_show(home, "/drains/0/state", "drained")) << log();
        expect_sound();
    }
}

}  // namespace

}  // namespace ibweave::testing
