// Drains as the subnet passes from one master to another, in the real opensm.

#include <csignal>

#include "opensm/fixture.hpp"
#include "opensm/status_fixture.hpp"

namespace ibweave::testing {

namespace {

/// Two SMs, each with a policy of its own. The first has drained a spine and a cable.
class TwoMasters : public InOpenSm {
protected:
    static constexpr const char* spine = "L2-00001";
    static constexpr const char* cable = "L1-00002:5";

    void SetUp() override {
        simulate({"mport", "8", "2"});
        for (const Scratch* home : {&first(), &second}) home->write("policy.json", "{}");
        start_first();
        whole = lfts();
        ASSERT_EQ(ask(first(), {"drain", spine, cable}).status, 0);
        drained = lfts();
    }

    const Scratch& first() const { return live->scratch(); }
    Lfts lfts() const { return lfts_on_switches().lfts; }

    void start_first() {
        live->start_sm_and_wait(setup);
        ASSERT_TRUE(reaches_state(first(), "in_charge"));
    }

    void start_second() {
        other = launch_standby(second, setup);
        ASSERT_TRUE(reaches_state(second, "in_charge"));
    }

    void stop_second() {
        other->signal(SIGTERM);
        ASSERT_EQ(other->wait(), 0);
    }

    void fail_over(bool copies_the_state) {
        other = launch_standby(second, setup);
        ASSERT_TRUE(reaches_state(second, "standby"));
        if (copies_the_state) second.write("ibweave.state", first().read("ibweave.state"));
        live->stop_sm_unseen_by(*other);
        ASSERT_TRUE(reaches_state(second, "in_charge"));
    }

    static Words drains_of(const Scratch& home) {
        Words drains;
        const nlohmann::json status = status_in(home);
        for (const auto& drain : status["drains"])
            drains.push_back(fmt::format("{} by {}", drain["state"].get<std::string>(),
                                         drain["source"].get<std::string>()));
        return drains;
    }

    void expect_both_inherited() const {
        EXPECT_EQ(drains_of(second), Words(2, "drained by former_master"));
        EXPECT_TRUE(lfts() == *drained);
        EXPECT_THAT(second.read("opensm.log"), HasSubstr("[IBW155]"));
        EXPECT_THAT(ask(second, {"status"}).output, HasSubstr("from a former master"));
    }

    const SmSetup setup{.options = "ibweave.policy=policy.json"};
    const Scratch second;
    std::unique_ptr<Process> other;
    std::optional<Lfts> whole;
    std::optional<Lfts> drained;
};

TEST_F(TwoMasters, TheStatesDrainsOutliveATakeoverAndARestartUntilUndrain) {
    fail_over(true);
    expect_both_inherited();
    stop_second();
    start_second();
    expect_both_inherited();
    EXPECT_EQ(ask(second, {"undrain", spine}).status, 0);
    EXPECT_THAT(drains_of(second), ElementsAre("drained by former_master"));
    EXPECT_EQ(ask(second, {"undrain", cable, "--wait", "0"}).status, 0);
    EXPECT_TRUE(eventually([&] { return drains_of(second).empty(); }));
    // The status withdraws a drain before the first stage is written.
    EXPECT_TRUE(eventually([&] { return lfts() == *whole; }));
}

TEST_F(TwoMasters, WithNoStateTheSwitchesShowTheDrains) {
    fail_over(false);
    expect_both_inherited();
    EXPECT_EQ(ask(second, {"drain", "L2-00002"}).status, 1);
    EXPECT_EQ(ask(second, {"undrain", spine, "L2-00000:3"}).status, 0);
    EXPECT_THAT(drains_of(second), IsEmpty());
    EXPECT_FALSE(lfts() == *drained);
}

TEST_F(TwoMasters, OneThatNamesNoPolicyHasItsOwnInTheCacheDirectory) {
    live->stop_sm();
    other = launch_standby(second, {});
    ASSERT_TRUE(reaches_state(second, "in_charge"));
    expect_both_inherited();
    const nlohmann::json status = status_in(second);
    EXPECT_THAT(status["errors"], IsEmpty());
    EXPECT_THAT(status["policy_file"].get<std::string>(),
                HasSubstr("/ibweave-" + status["sm_port"].get<std::string>() + ".policy"));
    EXPECT_EQ(ask(second, {"undrain", spine, cable}).status, 0);
    EXPECT_THAT(drains_of(second), IsEmpty());
}

TEST_F(TwoMasters, APartThatIsPulledAtTheTakeoverComesBackDrained) {
    const std::string name = "\"S-0200000001000090\"";
    live->change("Unlink " + name);
    ASSERT_TRUE(comes_to_show(first(), "/drains/0/state", "absent"));
    fail_over(true);
    live->change("ReLink " + name);
    EXPECT_TRUE(comes_to_show(second, "/drains/0/state", "drained"));
}

TEST_F(TwoMasters, FailingBackRevivesNoDrainThatHasEnded) {
    fail_over(true);
    ASSERT_EQ(ask(second, {"undrain", spine}).status, 0);
    const Lfts ended = lfts();
    const auto expect_it_to_have_lapsed = [&] {
        start_first();
        EXPECT_THAT(drains_of(first()), ElementsAre("drained by policy"));
        EXPECT_THAT(ask(first(), {"status"}).output,
                    AllOf(HasSubstr("the policy lists \"L2-00001\""), HasSubstr("[IBW156]")));
        EXPECT_TRUE(lfts() == ended);
    };
    for (const std::string& state : {second.read("ibweave.state"), first().read("ibweave.state")}) {
        stop_second();
        first().write("ibweave.state", state);
        expect_it_to_have_lapsed();
        live->stop_sm();
        start_second();
    }
    stop_second();
    expect_it_to_have_lapsed();
    EXPECT_EQ(ask(first(), {"drain", spine}).status, 0);
    EXPECT_EQ(drains_of(first()), Words(2, "drained by policy"));
    EXPECT_THAT(ask(first(), {"status"}).output, Not(HasSubstr("[IBW156]")));
}

TEST_F(TwoMasters, FailingBackKeepsADrainThatWasMadeMeanwhile) {
    fail_over(true);
    ASSERT_EQ(ask(second, {"undrain", spine, cable}).status, 0);
    ASSERT_EQ(ask(second, {"drain", "L2-00003"}).status, 0);
    const Lfts meanwhile = lfts();
    stop_second();
    start_first();
    EXPECT_THAT(drains_of(first()), ElementsAre("drained by former_master"));
    EXPECT_TRUE(lfts() == meanwhile);
}

TEST_F(TwoMasters, FailingBackIsATakeoverEvenIfNoEntryHasChanged) {
    fail_over(true);
    stop_second();
    first().write("policy.json", "{}");
    start_first();
    EXPECT_EQ(drains_of(first()), Words(2, "drained by former_master"));
}

TEST_F(TwoMasters, APlainRestartObeysAnEditedPolicy) {
    live->stop_sm();
    first().write("policy.json", "{}");
    start_first();
    EXPECT_THAT(drains_of(first()), IsEmpty());
    EXPECT_TRUE(lfts() == *whole);
    live->stop_sm();
    first().write("policy.json", R"({"drain": ["L2-00001"]})");
    start_first();
    EXPECT_THAT(drains_of(first()), ElementsAre("drained by policy"));
}

TEST_F(TwoMasters, AStockEnginesTablesShowNoDrain) {
    live->stop_sm();
    for (const char* engine : {"minhop", "updn", "ftree", "dfsssp"}) {
        live->start_sm_and_wait({.engine = engine, .plugins = "(null)"});
        live->stop_sm();
        std::filesystem::remove(second.path() / "ibweave.state");
        start_second();
        EXPECT_THAT(drains_of(second), IsEmpty()) << engine;
        stop_second();
    }
}

TEST_F(TwoMasters, AStockEngineEndsNoDrain) {
    for (const char* engine : {"minhop", "updn", "ftree", "dfsssp"}) {
        live->stop_sm();
        live->start_sm_and_wait({.engine = engine, .plugins = "(null)"});
        live->stop_sm();
        start_first();
        EXPECT_EQ(drains_of(first()), Words(2, "drained by policy")) << engine;
    }
}

using ParallelCables = InOpenSm;

TEST_F(ParallelCables, ThatLashLeavesIdleAreNotTakenForDrained) {
    simulate({"fattree", "4,4", "1,2", "1,2"});
    live->start_sm_and_wait({.engine = "lash", .plugins = "(null)"});
    ASSERT_THAT(live->log(), HasSubstr("lash tables configured"));
    live->stop_sm();
    live->start_sm_and_wait({});
    ASSERT_TRUE(reaches_state(live->scratch(), "in_charge"));
    EXPECT_THAT(status_in(live->scratch())["drains"], IsEmpty());
}

}  // namespace

}  // namespace ibweave::testing
