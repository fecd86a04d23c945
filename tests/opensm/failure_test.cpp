// What a failure in one part of a sweep leaves of the others, in the real OpenSM under ibsim.

#include <sys/stat.h>

#include <fstream>

#include "harness/text.hpp"
#include "opensm/fixture.hpp"

namespace ibweave::testing {

namespace {

class AfterAFailure : public InOpenSm {
protected:
    void unlink(const Fabric& fabric, const std::string& name, const std::string& port = "") {
        live->change(fmt::format("Unlink \"S-{:016x}\"{}",
                                 number(fabric.switches()[switch_named(fabric, name)].guid), port));
    }
};

TEST_F(AfterAFailure, AnEngineThatThrowsWhenJudgingIsPassedOver) {
    simulate({"mport", "4", "3"});
    live->start_sm_and_wait(spoilt("tree", 0, Spoilt::ThrowsWhenJudging));
    EXPECT_THAT(live->log(), AllOf(HasSubstr("engine tree is passed over: it stopped with an"),
                                   HasSubstr("engine plain routed")));
    EXPECT_TRUE(tables_are_sound(live->discover()));
}

TEST_F(AfterAFailure, OneThatThrowsWhenRepairingRoutesAfresh) {
    simulate({"mport", "4", "3"});
    live->start_sm_and_wait(spoilt("tree", 0, Spoilt::ThrowsWhenRepairing));
    unlink(live->discover(), "L1-00003", "[3]");
    live->await_log("routed afresh:");
    live->sweep();
    EXPECT_THAT(live->log(), AllOf(HasSubstr("a repair is passed over"), Not(HasSubstr("refused")),
                                   Not(HasSubstr("engine plain"))));
    EXPECT_TRUE(tables_are_sound(live->discover()));
}

TEST_F(AfterAFailure, LackOfMemoryIsNotBlamedOnTheVerifier) {
    simulate({"mport", "4", "3"});
    live->start_sm(spoilt("tree plain", 0, Spoilt::Throws));
    live->await_log("refused to route");
    EXPECT_THAT(live->log(), AllOf(HasSubstr("no engine gave tables: out of memory"),
                                   Not(HasSubstr("verifier"))));
}

TEST_F(AfterAFailure, TheLastGoodTablesGoOnServingPathRecordsAndJoins) {
    simulate({"mport", "4", "3"});
    live->start_sm_and_wait(spoilt("tree plain", 0, Spoilt::ThrowsIfAPortIsEmpty));
    const Fabric fabric = live->discover();
    const std::vector<EndpointIndex> hosts = hosts_of(fabric);
    request("join", fabric, 1, {hosts[0], hosts[7]});
    live->sweep();
    live->change("Unlink " + host(15));
    live->await_log("the last good tables stay");
    const auto lid_of = [&](EndpointIndex port) { return number(fabric.endpoints()[port].lid); };
    EXPECT_THAT(live->client({"saquery", "--src-to-dst",
                              fmt::format("{}:{}", lid_of(hosts[0]), lid_of(hosts[9]))}),
                HasSubstr("PathRecord dump"));
    Group group = request("join", fabric, 1, {hosts[9]});
    group.senders = group.receivers = {hosts[0], hosts[7], hosts[9]};
    EXPECT_TRUE(eventually([&] {
        PlainJudge judge(fabric);
        judge.send_multicast(group, live->read_multicast(fabric)[group.lid]);
        return judge.finds_all_sound();
    }));
    live->change("ReLink " + host(15));
    live->sweep();
    EXPECT_TRUE(tables_are_sound(fabric, {group}));
}

TEST_F(InOpenSm, TwoSubnetsThatShareACacheDirectoryKeepAStateEach) {
    simulate({"mport", "4", "3"});
    live->start_sm_and_wait();
    SimulatedSubnet other(generated({"mport", "4", "2"}));
    const SmSetup sharing{.environment = {"OSM_CACHE_DIR=" + live->scratch().path().string(),
                                          "SIM_HOST=H-0200000000100070"}};
    other.start_sm_and_wait(sharing);
    EXPECT_EQ(other.stop_sm(), 0);
    EXPECT_EQ(live->stop_sm(), 0);

    other.start_sm_and_wait(sharing);
    live->start_sm_and_wait();
    EXPECT_THAT(other.log(), ::testing::ContainsRegex("starting from the tables in .*ibweave-0x"));
    EXPECT_THAT(live->log(), AllOf(HasSubstr("/ibweave.state"), Not(HasSubstr("afresh"))));
}

TEST_F(AfterAFailure, ARefusedGroupCostsNoOtherItsRebalance) {
    simulate({"mport", "4", "3"});
    live->scratch().write("policy.json", R"({"rebalance": 1})");
    SmSetup setup = spoilt("", 2, Spoilt::Lfts, first_multicast_lid + 2);
    setup.options = "ibweave.policy=policy.json";
    live->start_sm_and_wait(setup);
    const Fabric fabric = live->discover();
    const Group before = request("join", fabric, 1, every(3, 0, fabric));
    const Group refused = request("join", fabric, 2, every(3, 1, fabric));
    const Group after = request("join", fabric, 3, every(3, 2, fabric));
    live->scratch().write("policy.json", R"({"rebalance": 2})");
    live->sweep();
    EXPECT_THAT(live->log(), HasSubstr("rebalanced 4 groups"));
    EXPECT_FALSE(live->read_multicast(fabric).contains(refused.lid));
    EXPECT_TRUE(tables_are_sound(fabric, {before, after}));
}

TEST_F(AfterAFailure, AnLmcThatDidNotFitRenumbersNoRunningSubnet) {
    simulate({"fattree", "128,3", "1,1"});
    live->start_sm_and_wait({.options = "ibweave.lmc=7 ibweave.renumber=1"});
    ASSERT_THAT(live->log(), HasSubstr("LMC 6 would fit"));
    const auto before = lids_on_ports();
    unlink(live->discover(), "L1-00002");
    live->await_log("routed 3 switches");
    live->sweep();
    EXPECT_THAT(lids_on_ports(), ::testing::IsSubsetOf(before));
    EXPECT_THAT(live->log(), Not(HasSubstr("at LMC 7,")));
}

TEST_F(InOpenSm, Guid2lidIsWrittenOnlyWhenALidIsNew) {
    simulate({"mport", "4", "2"});
    const std::string late = host(5);
    live->change("Unlink " + late);
    live->start_sm_and_wait();
    const std::filesystem::path file = live->scratch().path() / "guid2lid";
    std::filesystem::create_hard_link(file, live->scratch().path() / "first");
    live->sweep();
    EXPECT_EQ(std::filesystem::hard_link_count(file), 2U);

    live->change("ReLink " + late);
    live->await_log("and 8 host ports");
    EXPECT_GT(live->scratch().read("guid2lid").size(), live->scratch().read("first").size());
}

TEST_F(InOpenSm, TheConsolesRerouteRoutesTheGroupsAndSavesTheState) {
    simulate({"mport", "4", "3"});
    const std::filesystem::path keyboard = live->scratch().path() / "keyboard";
    ASSERT_EQ(mkfifo(keyboard.c_str(), 0600), 0);
    std::fstream console(keyboard);
    live->start_sm_and_wait({.extra = "console local\nlog_flags 0x07", .input = keyboard});
    const Fabric fabric = live->discover();
    const Group group = request("join", fabric, 1, every(3, 0, fabric));
    live->sweep();
    const std::string routed = "group 0xc001 routed, verified";
    const std::size_t times = occurrences(live->log(), routed);
    const std::filesystem::path state = live->scratch().path() / "ibweave.state";

    console << "reroute" << std::endl;
    live->await_log("REROUTE COMPLETE");
    live->await_log(routed, times + 1);
    std::filesystem::remove(state);
    console << "reroute" << std::endl;
    EXPECT_TRUE(eventually([&] { return std::filesystem::exists(state); }));
    EXPECT_TRUE(tables_are_sound(fabric, {group}));
}

}  // namespace

}  // namespace ibweave::testing
