// Repairs at the trap, ahead of OpenSM's sweep.

#include <csignal>

#include "formats/topology/topology_file.hpp"
#include "harness/scheduler.hpp"
#include "opensm/trap_fixture.hpp"
#include "support/sequences.hpp"

namespace ibweave::testing {

namespace {

using ::testing::ContainsRegex;

class AtTheTrap : public BetweenSweeps {
protected:
    /// A discovery then waits for this switch until the test is over, or for `time`.
    void stall(SwitchIndex at, Sickness sickness, std::chrono::seconds time) {
        live->delay_losses(time);
        make_sick(at, sickness);
    }

    void expect_a_clean_repair() {
        const Outage found = outage();
        EXPECT_TRUE(found.is_over);
        EXPECT_EQ(found.relapses, 0U);
        judge_writes();
        expect_sound();
    }
};

struct FaultyShape {
    const char* name;
    Words recipe;
    std::string options;
    std::string extra;
};

std::ostream& operator<<(std::ostream& output, const FaultyShape& shape) {
    return output << shape.name;
}

class EachFault : public AtTheTrap, public ::testing::WithParamInterface<FaultyShape> {
protected:
    /// With jobs, groups and a drained cable.
    void SetUp() override {
        std::istringstream dump(generated(GetParam().recipe));
        const Fabric fabric(read_topology(dump, "dump"));
        Scheduler scheduler(fabric, 1);
        scheduler.run(20);
        files.write("jobs.json", jobs_file_of(*scheduler.jobs()));
        const Link& drained = fabric.links()[cables_between_switches(fabric).back()];
        files.write("policy.json", fmt::format(R"({{"drain": ["{}:{}"]}})",
                                               to_string(fabric.switches()[drained.owner].guid),
                                               number(drained.port)));
        start(GetParam().recipe,
              watched({.options = fmt::format("ibweave.jobs={0}/jobs.json ibweave.policy={0}/"
                                              "policy.json ibweave.improve-jobs=0 {1}",
                                              files.path().string(), GetParam().options),
                       .extra = GetParam().extra}));
    }

    /// Those beside the SM, and some others.
    std::vector<LinkIndex> choose_cables() const {
        const char* count = std::getenv("IBWEAVE_TRAP_CABLES");
        std::vector<LinkIndex> chosen = cables;
        std::mt19937_64 random(1);
        shuffle_repeatably(chosen, random);
        std::stable_partition(chosen.begin(), chosen.end(), [&](LinkIndex cable) {
            return whole->switches()[whole->links()[cable].owner].guid == sm_switch;
        });
        chosen.resize(
            std::min<std::size_t>(chosen.size(), count != nullptr ? std::stoul(count) : 7));
        return chosen;
    }

    Scratch files;
};

TEST_P(EachFault, IsRepairedBeforeTheDiscoveryAndTheSweepUndoesNothing) {
    std::size_t outages = 0;
    for (const LinkIndex cable : choose_cables()) {
        SCOPED_TRACE(cable_name(*whole, cable));
        pull_and_await_repair(cable);
        const Installed repaired = on_switches();
        come_to_rest();
        const Outage found = outage();
        outages += found.broken_lids > 0 ? 1 : 0;
        EXPECT_TRUE(found.is_over);
        EXPECT_FALSE(found.has_seen_a_discovery);
        EXPECT_EQ(found.relapses, 0U);
        EXPECT_TRUE(on_switches().lfts == repaired.lfts);
        EXPECT_TRUE(on_switches().mfts == repaired.mfts);
        // The judges of the wire know one VL only.
        if (GetParam().extra.empty()) {
            judge_writes();
            expect_sound();
        }
        bring_all_back();
    }
    EXPECT_GT(outages, 0U);
    EXPECT_THAT(live->log(), AllOf(Not(HasSubstr("IBW130")), Not(HasSubstr("ibweave: ERROR"))));
}

INSTANTIATE_TEST_SUITE_P(
    Shape, EachFault,
    ::testing::Values(
        FaultyShape{"tree", {"mport", "6", "3"}},
        FaultyShape{"lmc", {"mport", "8", "2"}, "ibweave.lmc=2"},
        FaultyShape{"directors", {"director", "8", "2", "2", "shifted", "4", "4,2,2"}},
        FaultyShape{"torus", {"torus", "5,5", "2"}},
        FaultyShape{"torus_on_vls", {"torus", "5,5", "2"}, "ibweave.vls=4", "qos TRUE"},
        FaultyShape{"hypercube", {"hypercube", "4", "2"}}),
    [](const auto& shape) { return shape.param.name; });

TEST_F(AtTheTrap, ADeadSwitchAndABurstOfCablesWaitForNoTimeout) {
    start({"mport", "6", "3"}, watched());
    live->delay_losses(std::chrono::minutes(10));
    // The SM's own routes lead through the first two.
    for (const char* name : {"L3-00000", "L2-00000", "L2-00007"}) {
        SCOPED_TRACE(name);
        const std::size_t repairs = live->times_logged(at_the_trap);
        pull(cables_of_switch(*whole, switch_named(*whole, name)));
        EXPECT_TRUE(eventually([&] { return outage().is_over; }));
        live->await_log(at_the_trap, repairs + 1, 60);
        // OpenSM's discovery waits for what was lost, so this SM is of no more use.
        start({"mport", "6", "3"}, watched());
        live->delay_losses(std::chrono::minutes(10));
    }
    pull(std::array{uplink(0, 0), uplink(4, 1), uplink(9, 2), uplink(9, 0)});
    EXPECT_TRUE(eventually([&] { return outage().is_over; }));
    EXPECT_EQ(outage().relapses, 0U);
}

TEST_F(AtTheTrap, ADeadSwitchIsOneFaultInTheStatusAndTheMetrics) {
    start({"mport", "8", "2"}, watched());
    const SwitchIndex spine = whole->switch_count() - 1;
    for (const LinkIndex cable : cables_of_switch(*whole, spine)) down.insert(cable);
    live->change("Unlink " + name_of(spine));
    live->await_log(at_the_trap);
    EXPECT_TRUE(comes_to_show(live->scratch(), "/repaired_at_trap/count", 1));
    const nlohmann::json fault = status_in(live->scratch())["faults"][0];
    EXPECT_EQ(fault["part"], "switch down: " + switch_name(*whole, spine));
    EXPECT_EQ(fault["repaired_by"], "trap");
    EXPECT_GT(fault["seconds"], 0);
    EXPECT_THAT(ask(live->scratch(), {"status"}).output,
                ContainsRegex("Fault +at .*switch down: .*; repaired at the trap in"));
    EXPECT_THAT(ask(live->scratch(), {"status", "--prometheus"}).output,
                AllOf(HasSubstr("ibweave_faults_total{repaired_by=\"trap\"} 1\n"),
                      HasSubstr("ibweave_fault_repair_seconds{age=\"0\"} ")));
    EXPECT_FALSE(outage().has_seen_a_discovery);
}

TEST_F(AtTheTrap, AFaultAmidADiscoveryIsRepairedAndTheSaAnswersFromThat) {
    start({"mport", "8", "2"}, watched());
    const std::size_t sweeps = live->times_logged("LIDs at LMC");
    stall(7, Sickness::deaf_to(Sickness::switch_info), std::chrono::minutes(10));
    pull_and_await_repair(uplink(1, 0));
    ASSERT_TRUE(
        eventually([&] { return std::ranges::any_of(live->packets(), &WireRecord::is_void); }));
    pull_and_await_repair(uplink(2, 1));
    const std::vector<EndpointIndex> hosts = hosts_of(*whole);
    for (std::size_t to = 0; to < 4; ++to) EXPECT_TRUE(has_a_path(hosts[4], hosts[12 + to]));
    groups.push_back(request("join", *whole, 9, every(5, 0, *whole)));
    EXPECT_TRUE(eventually([&] { return tables_are_sound(live->discover(), groups); }));
    EXPECT_EQ(live->times_logged("LIDs at LMC"), sweeps);
    judge_writes();
}

TEST_F(AtTheTrap, ASweepWhoseDiscoveryIsOlderThanTheFaultUndoesNothing) {
    start({"mport", "8", "2"}, watched());
    const std::size_t sweeps = live->times_logged("LIDs at LMC");
    // After its discovery OpenSM clears the bit by which a switch says that a port has changed.
    stall(7, {Sickness::Effect::LosesRequests, Sickness::switch_info, Sickness::sets},
          std::chrono::seconds(4));
    live->change("Unlink " + host(31));
    live->await_log("LIDs at LMC", sweeps + 1);
    ASSERT_TRUE(
        eventually([&] { return std::ranges::any_of(live->packets(), &WireRecord::is_void); }));
    heal(7);
    live->delay_losses({});
    pull_and_await_repair(uplink(2, 1));
    live->await_log("the discovery is older than a fault");
    live->change("ReLink " + host(31));
    come_to_rest();
    for (const WireRecord& write : applied_writes()) {
        if (write.node_guid != number(whole->switches()[2].guid) || !write.is_about_an_lft())
            continue;
        const auto dead_port = static_cast<std::uint8_t>(whole->links()[uplink(2, 1)].port);
        EXPECT_EQ(std::ranges::count(write.smp.data, dead_port), 0);
    }
    EXPECT_TRUE(tables_are_sound(live->discover()));
}

TEST_F(AtTheTrap, ASwitchWhoseTrapsOpenSmIgnoresIsRepairedAndSwept) {
    start({"mport", "8", "2"}, watched(), 0);
    std::string flaps;
    for (int count = 0; count < 8; ++count) {
        for (const char* verb : {"Unlink", "ReLink"})
            flaps += fmt::format("{} {}\n", verb, host(0));
    }
    live->change(flaps);
    come_to_rest();
    forget_the_wire();
    // The other end of this cable has its way to the SM through it, so only this one is heard.
    live->change(flaps);
    const std::size_t sweeps = live->times_logged("SUBNET UP");
    pull_and_await_repair(uplink(0, 0));
    live->await_log("SUBNET UP", sweeps + 1);
    come_to_rest();
    EXPECT_TRUE(outage().is_over);
    expect_sound();
}

TEST_F(AtTheTrap, NothingIsWrittenForAHostsLinkOrForACableThatHasCome) {
    start({"mport", "8", "2"}, watched({.extra = "sweep_on_trap FALSE"}));
    pull_and_await_repair(uplink(3, 0));
    come_to_rest();
    forget_the_wire();
    live->change("Unlink " + host(30));
    toggle(uplink(3, 0));
    const auto count_answers_from = [&](SwitchIndex at) {
        return std::ranges::count_if(live->packets(), [&](const WireRecord& packet) {
            return packet.is_an_answer() && packet.node_guid == number(whole->switches()[at].guid);
        });
    };
    EXPECT_TRUE(
        eventually([&] { return count_answers_from(7) >= 4 && count_answers_from(3) >= 3; }));
    pull_and_await_repair(uplink(5, 0));
    EXPECT_EQ(live->times_logged(at_the_trap), 2U);
    EXPECT_EQ(live->times_logged("cable down"), 2U);
}

TEST_F(AtTheTrap, ASwitchThatTakesNoWriteLeavesTheFaultToTheSweepButNotTheNextOne) {
    start({"mport", "8", "2"}, watched(), 0);
    make_sick(whole->switch_count() - 1, Sickness::deaf_to(Sickness::lft));
    toggle(uplink(3, 3));
    live->await_log("a fault is left to a sweep: switch " +
                    switch_name(*whole, whole->switch_count() - 1) + " does not answer [IBW130]");
    EXPECT_TRUE(comes_to_show(live->scratch(), "/faults/0/repaired_by", "sweep"));
    settle();
    forget_the_wire();
    pull_and_await_repair(uplink(4, 0));
    EXPECT_TRUE(outage().is_over);
    EXPECT_FALSE(outage().has_seen_a_discovery);
}

TEST_F(AtTheTrap, ASilentSwitchThatADiscoveryHasJustFoundAgainGetsNoTables) {
    start({"mport", "8", "2"}, watched(), 0);
    const SwitchIndex spine = whole->switch_count() - 1;
    make_sick(spine, Sickness::silent());
    live->sweep();
    live->await_log("does not answer, though its links are up");
    heal(spine);
    forget_the_wire();
    stall(7, Sickness::deaf_to(Sickness::switch_info), std::chrono::minutes(10));
    live->sm().signal(SIGHUP);
    ASSERT_TRUE(eventually([&] {
        return std::ranges::any_of(live->packets(), [&](const WireRecord& packet) {
            return packet.node_guid == number(whole->switches()[spine].guid) &&
                   be16toh(packet.smp.attr_id) == Sickness::port_info && !packet.is_sent;
        });
    }));
    pull_and_await_repair(uplink(2, 0));
    EXPECT_TRUE(outage().is_over);
}

TEST_F(AtTheTrap, NothingIsDoneOnceAnEngineBeforeOursHasRouted) {
    // ftree refuses a tree that lacks a cable.
    start({"mport", "8", "2"}, watched({.engine = "ftree,ibweave,no_fallback"}), 0);
    toggle(uplink(3, 0));
    EXPECT_TRUE(reaches_state(live->scratch(), "in_charge"));
    toggle(uplink(3, 0));
    EXPECT_TRUE(reaches_state(live->scratch(), "replaced"));
    const Group group = request("join", *whole, 1, every(3, 0, *whole));
    EXPECT_TRUE(eventually([&] {
        PlainJudge judge(*whole);
        judge.send_multicast(group, live->read_multicast(*whole)[group.lid]);
        return judge.finds_all_sound();
    }));
    toggle(uplink(4, 0));
    EXPECT_TRUE(reaches_state(live->scratch(), "in_charge"));
    EXPECT_THAT(live->log(), AllOf(Not(HasSubstr(at_the_trap)), Not(HasSubstr("IBW130"))));
}

TEST_F(AtTheTrap, EverySmpHasTheSwitchsMKey) {
    start({"mport", "8", "2"},
          watched({.extra = "sweep_on_trap FALSE", .environment = {"SHOWN_M_KEY=0x1234"}}));
    pull_and_await_repair(uplink(3, 0));
    EXPECT_GT(count_writes(), 0U);
    EXPECT_TRUE(std::ranges::none_of(live->packets(), [](const WireRecord& packet) {
        return packet.is_sent && packet.smp.mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE &&
               be64toh(packet.smp.mkey) != 0x1234;
    }));
}

TEST_F(AtTheTrap, AShutdownAmidTheWritesLeavesAProvenStageForTheNextSm) {
    for (const int signal : {SIGTERM, SIGKILL}) {
        // The first sweep writes one block to each of the 25 switches.
        start({"torus", "5,5"}, recorded({.environment = {fmt::format("SIGNAL_AT=29 {}", signal)}}),
              0);
        const pid_t sm = live->sm().id();
        toggle(cables[20]);
        EXPECT_EQ(live->sm().wait(), signal == SIGTERM ? 0 : 128 + signal);
        live->disconnect(sm);
        judge_writes();
        live->start_sm_and_wait(recorded());
        settle();
        judge_writes();
        expect_sound();
    }
}

TEST_F(AtTheTrap, TheSweepRepairsIfThisIsTurnedOffOrOpenSmIsLaidOutOtherwise) {
    for (const std::string header : {"", "osm_sm", "osm_sa"}) {
        SCOPED_TRACE(header);
        start(
            {"mport", "8", "2"},
            watched(header.empty() ? SmSetup{.options = "ibweave.trap-repair=0"}
                                   : SmSetup{.library_path = IBWEAVE_MISMATCHED_DIR "/" + header}));
        toggle(uplink(3, 0));
        come_to_rest();
        EXPECT_TRUE(outage().has_seen_a_discovery);
        expect_a_clean_repair();
        EXPECT_EQ(live->times_logged(at_the_trap), 0U);
        if (header.empty())
            EXPECT_TRUE(comes_to_show(live->scratch(), "/repaired_by_sweep/count", 1));
        else
            EXPECT_THAT(live->log(), ContainsRegex(header + "_t is not as .*IBW115"));
    }
}

}  // namespace

}  // namespace ibweave::testing
