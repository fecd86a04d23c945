// Faults, restarts and takeovers under the real OpenSM.

#include <csignal>
#include <random>

#include "emulator/emulator.hpp"
#include "formats/state/state_file.hpp"
#include "formats/tables/guid2lid.hpp"
#include "harness/routes.hpp"
#include "opensm/fixture.hpp"

namespace ibweave::testing {

namespace {

class Surviving : public InOpenSm {
protected:
    /// Leaves tables that no fresh routing would give.
    void start_and_repair() {
        simulate({"mport", "8", "2"});
        live->start_sm_and_wait({.extra = "sm_priority 10"});
        const Fabric whole = live->discover();
        live->set_cable(whole, cables_between_switches(whole)[9], false);
        live->await_log("had lost their cable");
        live->sweep();
    }

    PreviousRun cache() const {
        std::istringstream records(live->scratch().read(guid2lid_name));
        std::istringstream state(live->scratch().read(state_file_name));
        return {read_guid2lid(records, "records"), read_state(state, "state").state};
    }

    struct Standby {
        bool has_state = false;
        std::string records;
        std::string options;
    };

    struct Takeover {
        LftDump before;
        std::string log;  ///< The standby's.
    };

    Takeover take_over(const Standby& setup) {
        start_and_repair();
        LftDump before = lfts_on_switches();
        const Scratch home;
        home.write(guid2lid_name, setup.records);
        const auto standby = launch_standby(home, {.options = setup.options});
        const auto logs = [&](const char* text) {
            return eventually(
                [&] { return home.read("opensm.log").find(text) != std::string::npos; });
        };
        EXPECT_TRUE(logs("Entering STANDBY state"));
        if (setup.has_state) home.write(state_file_name, live->scratch().read(state_file_name));
        home.write("opensm.log", "");
        EXPECT_EQ(live->stop_sm_unseen_by(*standby), 0);
        EXPECT_TRUE(logs("SUBNET UP"));
        EXPECT_TRUE(standby->running());
        return {std::move(before), home.read("opensm.log")};
    }
};

}  // namespace

TEST_F(Surviving, AHundredCableEventsGiveTheEmulatorsTables) {
    simulate({"mport", "8", "3"});
    live->start_sm_and_wait({.extra = "sm_priority 10"});
    const Fabric whole = live->discover();
    std::vector<Group> groups;
    for (unsigned group = 1; group <= 3; ++group)
        groups.push_back(request("join", whole, group, every(9 + group, group, whole)));
    ASSERT_TRUE(eventually([&] { return tables_are_sound(whole, groups); }));
    live->sweep();
    ASSERT_TRUE(eventually([&] { return cache().state->trees.contains(groups.back().lid); }));

    EmulatedFabric emulated(whole, groups);
    Emulator emulator({}, std::nullopt, cache());
    const std::vector<LinkIndex> cables = cables_between_switches(whole);
    std::mt19937_64 random(1);
    long kilobytes_early = 0;
    for (int step = 0; step < 100; ++step) {
        // Three cables are too few to cut off a switch.
        const EventBatch repairs = emulated.restoration();
        const Event event = random() % 3 < repairs.size()
                                ? repairs[random() % repairs.size()]
                                : Event{Event::Kind::LinkDown, cables[random() % cables.size()]};
        ASSERT_EQ(emulator.play(emulated, {event}).failure, "");
        live->set_cable(whole, event.link, event.kind == Event::Kind::LinkUp);
        live->sweep();
        const OfflineSubnet& expected = emulator.subnet();
        ASSERT_TRUE(eventually(
            [&] {
                return live->read_unicast(expected.fabric()).lfts == expected.unicast().lfts &&
                       live->read_multicast(expected.fabric()) == expected.mfts();
            },
            30))
            << "step " << step;
        if (step % 10 == 9) {
            ASSERT_TRUE(tables_are_sound(live->discover(), groups));
        }
        if (step == 19) kilobytes_early = live->sm().resident_kilobytes();
    }
    // One sweep's fabric and tables take over 100 kB, so keeping each would show.
    EXPECT_LT(live->sm().resident_kilobytes(), kilobytes_early + 2000);
    EXPECT_THAT(live->log(),
                AllOf(HasSubstr("repair was prepared"), Not(HasSubstr("ibweave: ERROR"))));
}

TEST_F(Surviving, ARestartChangesNoEntryEvenIfTheStateIsDamaged) {
    start_and_repair();
    const LftDump before = lfts_on_switches();
    EXPECT_EQ(live->stop_sm(), 0);
    live->start_sm_and_wait();
    EXPECT_THAT(live->log(), HasSubstr("repaired: 0 entries change"));
    EXPECT_TRUE(lfts_on_switches().lfts == before.lfts);

    EXPECT_EQ(live->stop_sm(), 0);
    live->scratch().write(state_file_name, live->scratch().read(state_file_name) + "x");
    live->start_sm_and_wait();
    EXPECT_THAT(live->log(), HasSubstr("it is damaged"));
    EXPECT_TRUE(lfts_on_switches().lids == before.lids);
    EXPECT_TRUE(lfts_on_switches().lfts == before.lfts);
}

TEST_F(Surviving, TheLogCountsTheEntriesThatDifferFromTheSwitches) {
    for (const std::string engine : {"minhop", "ftree", "updn"}) {
        // ibsim has room for ten clients, and an SM under ThreadSanitizer never gives up its place.
        simulate({"mport", "8", "3"});
        live->start_sm_and_wait();
        EXPECT_THAT(live->log(),
                    AllOf(Not(HasSubstr("LFT blocks")), Not(HasSubstr("entries change"))));
        const LftDump ours = lfts_on_switches();
        for (const bool has_state : {true, false}) {
            EXPECT_EQ(live->stop_sm(), 0);
            live->start_sm_and_wait({.engine = engine, .plugins = "(null)"});
            const LftDump theirs = lfts_on_switches();
            live->stop_sm();
            if (!has_state) std::filesystem::remove(live->scratch().path() / state_file_name);
            live->start_sm_and_wait();
            EXPECT_TRUE(lfts_on_switches().lfts == ours.lfts) << engine;
            const std::size_t differing = count_differences(theirs.lfts, ours.lfts);
            EXPECT_GT(differing, 0U);
            EXPECT_THAT(live->log(), HasSubstr(fmt::format(": {} entries change", differing)));
        }
    }
}

TEST_F(Surviving, BlocksThatWereLostAreReadAndWrittenOnceTheSwitchAnswers) {
    simulate({"mport", "8", "3"});
    live->start_sm_and_wait({.extra = "transaction_timeout 50\ntransaction_retries 1"});
    const Fabric whole = live->discover();
    const LftDump before = lfts_on_switches();
    const Link& lost = whole.links()[cables_between_switches(whole)[9]];
    const auto drop_lft_blocks = [&](int percent) {
        live->change(fmt::format("Error \"S-{:016x}\" {} 25",
                                 number(whole.switches()[lost.owner].guid), percent));
    };
    drop_lft_blocks(100);
    live->set_cable(whole, cables_between_switches(whole)[9], false);
    live->await_log("IBW214");
    live->await_log("written in");
    drop_lft_blocks(0);
    live->sweep();
    live->await_log("takes its tables again");
    live->sweep();
    EXPECT_THAT(live->log(), ::testing::ContainsRegex("read [1-9][0-9]* LFT blocks"));
    EXPECT_FALSE(lfts_on_switches().lfts == before.lfts);
    EXPECT_TRUE(tables_are_sound(live->discover()));
}

TEST_F(Surviving, AStandbyWithACopyOfTheStateChangesNoEntry) {
    const auto [before, log] = take_over({.has_state = true});
    EXPECT_THAT(log, HasSubstr("repaired: 0 entries change"));
    EXPECT_TRUE(lfts_on_switches().lids == before.lids);
    EXPECT_TRUE(lfts_on_switches().lfts == before.lfts);
}

TEST_F(Surviving, AStandbyWithoutOneKeepsWhatTheSwitchesHold) {
    const auto [before, log] = take_over({});
    EXPECT_THAT(log, AllOf(HasSubstr("those are kept"), HasSubstr("repaired: 0 entries change")));
    EXPECT_TRUE(lfts_on_switches().lfts == before.lfts);
    EXPECT_TRUE(lfts_on_switches().lids == before.lids);
}

TEST_F(Surviving, NorDoesOneWithStaleRecordsThatIsSetToRenumber) {
    const auto [before, log] = take_over(
        {.records = "0x0200000000100011 0x0040 0x0040\n\n0x000000000000dead 0x0003 0x0003\n\n",
         .options = "ibweave.renumber=1"});
    EXPECT_THAT(log, AllOf(HasSubstr("not renumbering"), HasSubstr("ibweave tables configured")));
    EXPECT_TRUE(lfts_on_switches().lids == before.lids);
}

TEST_F(Surviving, ARaisedRebalanceNumberCountsOnceEvenAcrossARestart) {
    simulate({"mport", "4", "2"});
    const auto restart_with = [&](int rebalance) {
        live->scratch().write("policy.json", fmt::format("{{\"rebalance\": {}}}", rebalance));
        live->start_sm_and_wait({.options = "ibweave.policy=policy.json"});
        EXPECT_EQ(live->stop_sm(), 0);
        return live->log();
    };
    restart_with(4);
    EXPECT_THAT(restart_with(4), HasSubstr("ibweave: repaired"));
    EXPECT_THAT(restart_with(5), HasSubstr("ibweave: routed afresh"));
    EXPECT_THAT(restart_with(5), HasSubstr("ibweave: repaired"));
}

TEST_F(Surviving, ASpareGroupKeepsOffItsPartnersCables) {
    simulate({"mport", "4", "2"});
    live->scratch().write(
        "policy.json",
        R"({"groups": [{"mgid": "ff12:7e57:ffff::3", "spare_of": "ff12:7e57:ffff::1"},
                                                       {"mgid": "ff12:7e57:ffff::2", "weight": 5}]})");
    live->start_sm_and_wait({.options = "ibweave.policy=policy.json"});
    const Fabric fabric = live->discover();
    std::vector<Group> groups;
    for (unsigned group = 1; group <= 3; ++group) {
        groups.push_back(request("join", fabric, group, every(7, 0, fabric)));
        ASSERT_TRUE(eventually([&] { return tables_are_sound(fabric, groups); }));
    }
    // By load alone, the third would join the first rather than the heavy second.
    const Mfts trees = live->read_multicast(fabric);
    EXPECT_TRUE(trees.at(groups[2].lid) != trees.at(groups[0].lid));
}

TEST_F(Surviving, TheMulticastLevelHasAVlOfItsOwnThatIsServedFirst) {
    simulate({"mport", "4", "2"});
    live->start_sm_and_wait({.options = "ibweave.multicast-sl=5", .extra = "qos TRUE"});
    const auto ask = [&](const char* table) {
        std::string answer = live->client({"smpquery", "-D", table, "0,1", "3"});
        std::erase(answer, ' ');
        return answer;
    };
    EXPECT_THAT(ask("sl2vl"), HasSubstr("out3:|0|0|2|3|4|1|6|7|0|0|2|3|4|5|6|7|"));
    EXPECT_THAT(ask("vlarb"), AllOf(HasSubstr("LowpriorityVLArbitrationTable:\nVL:|0x0|0x2|0x3|"),
                                    HasSubstr("HighpriorityVLArbitrationTable:\nVL:|0x1|0x0|"),
                                    HasSubstr("WEIGHT:|0x40|0x0|")));
}

}  // namespace ibweave::testing
