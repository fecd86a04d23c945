// The trees that a new master finds in the switches, while their members rejoin.

#include "multicast/hanging_tree.hpp"
#include "opensm/status_fixture.hpp"
#include "opensm/wire_fixture.hpp"

namespace ibweave::testing {

namespace {

class AfterARestart : public OnTheWire {
protected:
    void SetUp() override {
        policy.write("policy.json", "{}");
        start({"mport", "8", "2"}, keeping_for(3600));
        trees = installed->mfts;
        ASSERT_EQ(trees.size(), 3U);
    }

    SmSetup keeping_for(int seconds) const {
        return recorded({.options = fmt::format("ibweave.rejoin-time={} ibweave.policy={}", seconds,
                                                (policy.path() / "policy.json").string()),
                         .extra = "sm_priority 10"});
    }

    void restart(int seconds = 3600) {
        live->stop_sm();
        live->start_sm_and_wait(keeping_for(seconds));
        settle();
    }

    Mfts in_switches() const { return live->read_multicast(*whole); }

    /// One that the first group's tree takes to a leaf other than the SM's.
    LinkIndex cable_of_a_tree() const {
        const MulticastTree used = cables_of(*whole, trees.at(groups.front().lid));
        const auto output = std::ranges::find_if(used, [&](SwitchPort each) {
            return whole->hosts_on(each.owner) > 0 &&
                   whole->switches()[each.owner].guid != sm_switch;
        });
        return whole->link_index(output->owner, output->port);
    }

    Scratch policy;
    Mfts trees;
};

TEST_F(AfterARestart, TheTreesStayAndTheFirstToRejoinPrunesNobody) {
    restart();
    EXPECT_TRUE(in_switches() == trees);
    const std::vector first{groups[0].receivers.front()};
    ASSERT_EQ(request("join", *whole, 1, first).lid, groups[0].lid);
    settle();
    EXPECT_TRUE(in_switches() == trees);
    for (const Installed& stage :
         stages_on_the_wire(live->packets(), *whole, whole->find_switch(sm_switch).value(),
                            *installed, installed->lfts))
        EXPECT_TRUE(stage.mfts == trees);
}

TEST_F(AfterARestart, AStandbyWithNoStateKeepsThemToo) {
    const Scratch home;
    const auto standby = launch_standby(home, {.options = "ibweave.rejoin-time=3600"});
    ASSERT_TRUE(eventually(
        [&] { return home.read("opensm.log").find("Entering STANDBY") != std::string::npos; }));
    live->stop_sm_unseen_by(*standby);
    ASSERT_TRUE(reaches_state(home, "in_charge")) << home.read("opensm.log");
    EXPECT_TRUE(in_switches() == trees);
}

TEST_F(AfterARestart, TheTreesOfThoseWhoDoNotRejoinGoByThemselves) {
    live->stop_sm();
    live->start_sm_and_wait(keeping_for(2));
    groups[0].receivers.resize(3);
    groups = {request("join", *whole, 1, groups[0].receivers)};
    live->await_log("the time to rejoin is over");
    EXPECT_THAT(live->log(), HasSubstr("3 multicast trees are kept for 2 s"));
    EXPECT_TRUE(
        eventually([&] { return in_switches().size() == 1 && tables_are_sound(*whole, groups); }));
}

TEST_F(AfterARestart, NoneIsKeptIfThereIsNoTimeToRejoin) {
    restart(0);
    EXPECT_THAT(in_switches(), IsEmpty());
}

TEST_F(AfterARestart, AnMlidThatGoesToAnotherGroupServesBothAndOutlastsIt) {
    restart();
    const std::vector<EndpointIndex> others = groups[2].receivers;
    const Group other = request("join", *whole, 3, others);
    ASSERT_EQ(other.lid, groups[0].lid);
    settle();
    std::vector<Group> merged = groups;
    absorb(merged[0], other);
    EXPECT_TRUE(tables_are_sound(*whole, merged));

    request("leave", *whole, 3, others);
    EXPECT_TRUE(eventually([&] { return tables_are_sound(*whole, groups); }));
}

TEST_F(AfterARestart, AKeptTreeGoesRoundFaults) {
    const LinkIndex cable = cable_of_a_tree();
    live->stop_sm();
    toggle(cable);
    live->start_sm_and_wait(keeping_for(3600));
    settle();
    judge_writes();
    expect_sound();

    trees = in_switches();
    toggle(cable_of_a_tree());
    settle();
    judge_writes();
    expect_sound();
}

TEST_F(AfterARestart, AKeptTreeLeavesAPartBeforeThatIsCalledDrained) {
    restart();
    const SwitchIndex spine = whole->links()[cable_of_a_tree()].peer_switch;
    ASSERT_EQ(ask(live->scratch(), {"drain", to_string(whole->switches()[spine].guid)}).status, 0);
    for (const auto& [lid, tree] : in_switches())
        EXPECT_EQ(std::ranges::count(tree, spine, &SwitchPort::owner), 0) << number(lid);
    judge_writes();
    expect_sound();
}

}  // namespace

}  // namespace ibweave::testing
