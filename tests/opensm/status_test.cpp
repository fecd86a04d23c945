// What `ibweave status` says of the real opensm.

#include <csignal>

#include "opensm/fixture.hpp"
#include "opensm/status_fixture.hpp"

namespace ibweave::testing {

namespace {

class StatusOf : public InOpenSm {
protected:
    void start(const SmSetup& setup = {}) {
        simulate({"mport", "8", "2"});
        live->start_sm_and_wait(setup);
        ASSERT_TRUE(becomes("in_charge"));
    }

    bool becomes(const std::string& state) const { return reaches_state(live->scratch(), state); }
    nlohmann::json status() const { return status_in(live->scratch()); }
    std::string metrics() const { return ask(live->scratch(), {"status", "--prometheus"}).output; }

    Outcome compare_switches() const {
        return live->try_client({IBWEAVE_COMMAND, "status", "--cache", ".", "--switches"});
    }
};

TEST_F(StatusOf, AHealthySubnetHasItsLastChangeAndItsBalance) {
    start();
    live->change("Unlink \"S-0200000001000030\"[5]");
    ASSERT_TRUE(
        eventually([&] { return status()["changes"] == 2 && status()["sm_state"] == "master"; }));
    const nlohmann::json change = status()["last_change"];
    EXPECT_THAT(change["cause"], HasSubstr("cable down: \"L1-00003\""));
    EXPECT_THAT(live->log(),
                HasSubstr(fmt::format("repaired: {} entries", change["entries"].get<int>())));
    EXPECT_EQ(change["stages"], 1);
    EXPECT_THAT(metrics(),
                AllOf(HasSubstr("\nibweave_in_charge 1\n"), HasSubstr("\nibweave_switches 12\n"),
                      HasSubstr("\nibweave_busiest_link_routes_bound 40\n")));
    EXPECT_EQ(compare_switches().status, 0);
}

TEST_F(StatusOf, AnSmThatIsStoppedOrKilledSaysSo) {
    start();
    live->stop_sm();
    EXPECT_TRUE(becomes("stopped"));
    live->start_sm_and_wait();
    EXPECT_TRUE(becomes("in_charge"));
    live->sm().signal(SIGKILL);
    EXPECT_TRUE(becomes("killed"));
    EXPECT_THAT(metrics(),
                AllOf(HasSubstr("\nibweave_in_charge 0\n"), Not(HasSubstr("ibweave_switches"))));
}

TEST_F(StatusOf, AStandbyIsNotInCharge) {
    start({.extra = "sm_priority 9"});
    const Scratch home;
    const auto standby = live->launch_sm(home, {.environment = {"SIM_HOST=S-0200000001000030"}});
    EXPECT_TRUE(reaches_state(home, "standby"));
    EXPECT_TRUE(becomes("in_charge"));
}

TEST_F(StatusOf, ALibraryThatDidNotLoadIsNotInCharge) {
    simulate({"mport", "8", "2"});
    live->start_sm({.library_path = live->scratch().path()});
    live->await_log("Failed to open event plugin");
    EXPECT_TRUE(becomes("unknown"));
}

TEST_F(StatusOf, ARollbackIsSeenWithTheOldFilesInPlace) {
    simulate({"mport", "8", "3"});
    live->start_sm_and_wait();
    ASSERT_TRUE(becomes("in_charge"));
    live->stop_sm();
    live->start_sm_and_wait({.engine = "minhop", .plugins = "(null)"});
    EXPECT_TRUE(becomes("stopped"));
    EXPECT_THAT(compare_switches().output, HasSubstr("LFT entries DIFFER"));
    live->stop_sm();
    live->start_sm_and_wait({.engine = "minhop"});
    EXPECT_TRUE(becomes("idle"));
    live->stop_sm();
    live->start_sm_and_wait({.engine = "minhop,ibweave"});
    EXPECT_TRUE(becomes("replaced"));
}

TEST_F(StatusOf, ARefusalHasItsError) {
    simulate({"mport", "4", "2"});
    live->start_sm(spoilt("tree general dor plain", 0));
    ASSERT_TRUE(becomes("refusing"));
    EXPECT_THAT(metrics(), HasSubstr("ibweave_error{code=\"IBW223\"} 1"));
}

TEST_F(StatusOf, ABadPolicyIsAnErrorUntilItIsMended) {
    simulate({"mport", "4", "2"});
    live->scratch().write("policy.json", "{\n\"drian\": []}");
    live->start_sm_and_wait({.options = "ibweave.policy=policy.json"});
    ASSERT_TRUE(becomes("in_charge"));
    EXPECT_THAT(ask(live->scratch(), {"status"}).output,
                AllOf(HasSubstr("ERROR      the last good policy"), HasSubstr("policy.json:2: ")));
    live->scratch().write("policy.json", "{}");
    EXPECT_TRUE(eventually([&] { return status()["errors"].empty(); }));
}

}  // namespace

}  // namespace ibweave::testing
