// Stages that wait for the packets in flight, while OpenSM goes on.

#include <thread>

#include "opensm/trap_fixture.hpp"

namespace ibweave::testing {

namespace {

class WhileStagesWait : public BetweenSweeps {
protected:
    static constexpr const char* waits = "for the packets in flight";

    /// A cable of a torus is down, whose return takes several stages.
    void start_with(const std::string& settings, const std::string& options = "") {
        start({"torus", "5,5"}, watched(), 0);
        toggle(cables[20]);
        come_to_rest();
        live->stop_sm();
        live->start_sm_and_wait(watched({.options = options, .extra = settings}));
        settle();
        forget_the_wire();
    }

    void begin_the_return() {
        toggle(cables[20]);
        live->await_log(waits);
    }

    /// In seconds, between LFT writes that change something and are 5 ms or more apart.
    std::vector<double> pauses() const {
        std::vector<double> found;
        Installed tables = *installed;
        std::optional<std::chrono::steady_clock::time_point> last;
        for (const WireRecord& write : applied_writes()) {
            const Lfts before = tables.lfts;
            write_block(write, whole->find_switch(Guid{write.node_guid}).value(), tables);
            if (tables.lfts == before) continue;
            if (last && write.time - *last >= stage_pause)
                found.push_back(std::chrono::duration<double>(write.time - *last).count());
            last = write.time;
        }
        return found;
    }
};

/// Long enough for a test to end first.
constexpr const char* longest_lifetime = "packet_life_time 19";

TEST_F(WhileStagesWait, TheWaitIsAPacketsLifetimeOnTheLongestRoute) {
    start_with("packet_life_time 12\nhead_of_queue_lifetime 14");
    begin_the_return();
    live->await_log("written in");
    // No route across this torus has fewer than five switches.
    const double lifetime = 5 * 4.096e-6 * (1 << 14);
    const auto is_long = [&](double seconds) { return seconds >= lifetime; };
    EXPECT_GE(std::ranges::count_if(pauses(), is_long), 1);
    EXPECT_LT(live->log().rfind("SUBNET UP"), live->log().rfind("written in"));
    const Writes writes = judge_writes();
    EXPECT_FALSE(writes.drop);
    EXPECT_EQ(writes.blanked, 0U);
    expect_sound();
    EXPECT_TRUE(eventually([&] { return !status_in(live->scratch()).contains("stages_left"); }));
}

TEST_F(WhileStagesWait, TheOperatorsPauseIsKeptBetweenAllStages) {
    start_with(longest_lifetime, "ibweave.stage-pause=150");
    begin_the_return();
    live->await_log("written in");
    const auto is_long = [](double seconds) { return seconds >= 0.15; };
    const std::string log = live->log();
    const int stages = std::stoi(log.substr(log.find("written in ") + 11));
    EXPECT_EQ(std::ranges::count_if(pauses(), is_long), stages - 1);
    EXPECT_GT(stages, 1);
    EXPECT_FALSE(judge_writes().drop);
}

TEST_F(WhileStagesWait, OpenSmSweepsAndAnswersAndServesJoins) {
    start_with(longest_lifetime);
    begin_the_return();
    live->sweep();
    const std::vector<EndpointIndex> hosts = hosts_of(*whole);
    EXPECT_TRUE(has_a_path(hosts[3], hosts[17]));
    groups.push_back(request("join", *whole, 1, every(4, 0, *whole)));
    EXPECT_TRUE(eventually([&] {
        PlainJudge judge(*whole);
        judge.send_multicast(groups[0], live->read_multicast(*whole)[groups[0].lid]);
        return judge.finds_all_sound();
    }));
    EXPECT_TRUE(eventually([&] { return status_in(live->scratch()).contains("stages_left"); }));
    EXPECT_THAT(ask(live->scratch(), {"status"}).output, HasSubstr("Waiting    for packets in"));
    EXPECT_EQ(live->times_logged("written in"), 0U);
    live->stop_sm();
    EXPECT_FALSE(judge_writes().drop);
}

TEST_F(WhileStagesWait, AFaultIsRepairedAtItsTrap) {
    start_with(longest_lifetime);
    begin_the_return();
    judge_writes();
    pull_and_await_repair(cables[7]);
    const Outage found = outage();
    EXPECT_GT(found.broken_lids, 0U);
    EXPECT_TRUE(found.is_over);
    EXPECT_FALSE(found.has_seen_a_discovery);
    live->stop_sm();
    judge_writes();

    live->start_sm_and_wait(watched());
    come_to_rest();
    judge_writes();
    expect_sound();
}

/// ibsim may leave a query of the successor open for ever, so nothing is expected of that.
TEST_F(WhileStagesWait, AnSmThatHasHandedOverWritesNeitherStagesNorRepairs) {
    constexpr std::chrono::seconds pause{2};
    start_with("", "ibweave.stage-pause=2000");
    begin_the_return();
    const Scratch home;
    const auto successor = launch_standby(home, {.extra = "sm_priority 10"});
    live->await_log("Entering STANDBY state");
    ASSERT_TRUE(reaches_state(live->scratch(), "standby"));
    live->take_packets();
    toggle(cables[7]);
    std::this_thread::sleep_for(pause);
    EXPECT_EQ(count_writes(), 0U);
    EXPECT_THAT(live->log(), AllOf(Not(HasSubstr(at_the_trap)), Not(HasSubstr("IBW130"))));
}

TEST_F(WhileStagesWait, AnSmThatSweepsOnceWritesAllStagesBeforeItExits) {
    start_with("");
    live->stop_sm();
    toggle(cables[20]);
    live->start_sm_and_wait({.engine = "minhop", .plugins = "(null)"});
    live->stop_sm();
    SmSetup setup = watched({.extra = "packet_life_time 12"});
    setup.arguments = "-o";
    forget_the_wire();
    live->start_sm(setup);
    EXPECT_EQ(live->sm().wait(), 0);
    EXPECT_FALSE(pauses().empty());
    const Lfts left = on_switches().lfts;
    live->start_sm_and_wait(watched());
    come_to_rest();
    EXPECT_TRUE(on_switches().lfts == left);
}

}  // namespace

}  // namespace ibweave::testing
