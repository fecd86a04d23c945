// `ibweave serve` beside a stock opensm that runs the file engine.

#include <csignal>
#include <random>

#include "harness/text.hpp"
#include "opensm/status_fixture.hpp"
#include "opensm/wire_fixture.hpp"
#include "opensm/wire_record.hpp"

namespace ibweave::testing {

namespace {

class UnderTheFileEngine : public OnTheWire {
protected:
    /// As at a site, the file starts with the LFTs of the engine that ran before.
    void start_sm(const Words& shape, unsigned group_count = 0) {
        start(shape, {.engine = "nue", .plugins = "(null)"}, 0);
        live->client({IBWEAVE_COMMAND, "discover", "--lfts", path_of("lfts")});
        live->stop_sm();
        live->start_sm_and_wait(recorded(
            {.extra = "lfts_file " + path_of("lfts"), .engine = "file", .plugins = "(null)"}));
        for (unsigned group = 1; group <= group_count; ++group)
            groups.push_back(request("join", *whole, group, every(3 + group, group, *whole)));
        settle();
        home.write("policy.json", "{}");
    }

    void launch(const std::string& reload, const Words& further = {}) {
        Words command{IBWEAVE_COMMAND, "serve", "--cache", home.path(), "--reload", reload};
        for (const char* word :
             {"--watch", "opensm-subnet.lst", "--flap-hold", "0", "--interval", "1"})
            command.emplace_back(word);
        command.insert(command.end(),
                       {"--lfts-file", path_of("lfts"), "--policy", path_of("policy.json")});
        command.insert(command.end(), further.begin(), further.end());
        service = live->launch_client(with_record(command), "service.log");
    }

    static Words with_record(Words command) {
        command.insert(command.begin(),
                       {"sh", "-c", R"(RECORD_ALL=sent LD_PRELOAD="$0 $LD_PRELOAD" exec "$@")",
                        IBWEAVE_WIRE_RECORDER});
        return command;
    }

    /// Of the packets that such commands have sent since the last call.
    std::set<unsigned> take_methods() const {
        std::set<unsigned> methods;
        for (const WireRecord& packet : packets_in(live->scratch().read("sent"))) {
            if (packet.is_sent) methods.insert(packet.smp.method);
        }
        live->scratch().write("sent", "");
        return methods;
    }

    void start_both(const Words& shape, unsigned group_count = 0) {
        start_sm(shape, group_count);
        launch(reload_command());
        ASSERT_TRUE(reaches_state(home, "in_charge")) << log();
        forget_the_wire();
    }

    void toggle_and_wait(LinkIndex cable) {
        const int changes = status_in(home)["changes"];
        toggle(cable);
        ASSERT_TRUE(eventually([&] { return status_in(home)["changes"] > changes; })) << log();
    }

    std::string reload_command() { return fmt::format("kill -HUP {}", live->sm().id()); }
    std::string path_of(const char* name) const { return home.path() / name; }
    std::string log() const { return live->scratch().read("service.log"); }

    Scratch home;
    std::unique_ptr<Process> service;
};

TEST_F(UnderTheFileEngine, FaultsAndReturnsEndInSoundTablesByStagesThatCannotLoop) {
    for (const Words& shape : {Words{"mport", "6", "3"}, Words{"torus", "5,5"}}) {
        service.reset();
        start_both(shape, shape.front() == "mport" ? 2 : 0);
        std::mt19937_64 random(1);
        for (int step = 0; step < 8; ++step) {
            toggle_and_wait(random() % 3 < down.size() ? *down.begin()
                                                       : cables[random() % cables.size()]);
            if (HasFatalFailure()) return;
            if (groups.empty()) judge_writes();
            expect_sound();
        }
        EXPECT_THAT(log(), HasSubstr(" stages of "));
        EXPECT_THAT(live->log(), Not(HasSubstr("minhop")));
        service->signal(SIGTERM);
        EXPECT_EQ(service->wait(), 0);
        EXPECT_TRUE(reaches_state(home, "stopped"));
    }
}

TEST_F(UnderTheFileEngine, TheServiceAndTheCommandsThatReadTheSubnetSendOnlyGets) {
    start_both({"mport", "4", "2"}, 1);
    toggle_and_wait(cables.front());
    service.reset();
    const std::set<unsigned> only_gets{UMAD_METHOD_GET};
    EXPECT_EQ(take_methods(), only_gets);
    live->client(with_record({IBWEAVE_COMMAND, "discover", "--lfts", "l", "--mcfdbs", "m"}));
    EXPECT_EQ(take_methods(), only_gets);
    live->try_client(
        with_record({IBWEAVE_COMMAND, "status", "--cache", home.path(), "--switches"}));
    EXPECT_EQ(take_methods(), only_gets);
    live->client(with_record({"ibportstate", "-D", "0", "1", "enable"}));
    EXPECT_THAT(take_methods(), Contains(UMAD_METHOD_SET));
}

TEST_F(UnderTheFileEngine, ADrainDropsNoPacket) {
    start_both({"mport", "8", "2"});
    const Lfts first = installed->lfts;
    for (const char* command : {"drain", "undrain"}) {
        EXPECT_EQ(ask(home, {command, "L2-00000"}).status, 0);
        const Writes writes = judge_writes();
        EXPECT_TRUE(writes.stages > 0 && !writes.drop) << command;
    }
    EXPECT_TRUE(installed->lfts == first);
    EXPECT_THAT(ask(home, {"serve", "--lfts-file", "other", "--reload", "true"}).errors,
                HasSubstr("in use by another ibweave"));
}

TEST_F(UnderTheFileEngine, JobsGetTheirRoutes) {
    start_sm({"mport", "8", "2"});
    home.write("jobs.json", "{}");
    launch(reload_command(), {"--jobs", path_of("jobs.json")});
    ASSERT_TRUE(reaches_state(home, "in_charge")) << log();
    forget_the_wire();
    home.write("jobs.json",
               R"({"jobs": [{"nodes": "node000[00,04]"}, {"nodes": "node000[01,08]"}]})");
    ASSERT_TRUE(eventually([&] { return status_in(home)["jobs"].size() == 2; })) << log();
    EXPECT_EQ(status_in(home)["jobs"][1]["ring"], 1);
    const Writes writes = judge_writes();
    EXPECT_TRUE(writes.stages > 0 && !writes.drop);
}

TEST_F(UnderTheFileEngine, StagesThatBlankEntriesAreLoadedToo) {
    start_both({"torus", "5,6"});
    EXPECT_GT(status_in(home)["last_change"]["blanked_entries"], 0);
    EXPECT_THAT(live->log(), Not(HasSubstr("minhop")));
    EXPECT_TRUE(tables_are_sound(live->discover()));
}

TEST_F(UnderTheFileEngine, NothingIsWrittenFromAPartialScan) {
    start_sm({"mport", "4", "2"});
    const std::string first = home.read("lfts");
    live->change(fmt::format("Error {} 100", name_of(3)));
    launch(reload_command(), {"--timeout", "50", "--retries", "1"});
    ASSERT_TRUE(reaches_state(home, "refusing"));
    EXPECT_THAT(log(), HasSubstr("the scan is not whole"));
    EXPECT_EQ(home.read("lfts"), first);
    live->change(fmt::format("Error {} 0", name_of(3)));
    EXPECT_TRUE(reaches_state(home, "in_charge"));
    expect_sound();
}

TEST_F(UnderTheFileEngine, AnSmThatDoesNotLoadTheFileIsFoundOut) {
    start_sm({"torus", "5,5"});
    launch("true", {"--load-timeout", "1"});
    ASSERT_TRUE(reaches_state(home, "unfinished"));
    EXPECT_THAT(log(), HasSubstr("does not hold the entries of"));
}

TEST_F(UnderTheFileEngine, AStateThatCannotBeSavedIsNoRefusal) {
    start_sm({"mport", "4", "2"});
    std::filesystem::create_directory(path_of("ibweave.state"));
    launch(reload_command());
    ASSERT_TRUE(eventually([&] { return occurrences(log(), "[IBW2") > 0; })) << log();
    ASSERT_THAT(log(), HasSubstr("[IBW232]"));
    ASSERT_TRUE(reaches_state(home, "in_charge")) << log();
    toggle_and_wait(cables.back());
    expect_sound();
    EXPECT_TRUE(reaches_state(home, "in_charge"));
    EXPECT_THAT(log(), Not(HasSubstr("refused to route")));
}

TEST_F(UnderTheFileEngine, TheSmsTreesAreCheckedBesideTheLfts) {
    start_sm({"torus", "5,5"}, 6);
    launch(reload_command());
    ASSERT_TRUE(reaches_state(home, "unsound")) << log();
    EXPECT_THAT(log(), AllOf(HasSubstr("credit_loop"), HasSubstr("[IBW225]")));
    EXPECT_TRUE(tables_are_sound(live->discover()));
    EXPECT_FALSE(tables_are_sound(live->discover(), groups));
}

TEST_F(UnderTheFileEngine, APartThatTheSmsTreesPassIsNotCalledSafe) {
    start_both({"mport", "8", "2"}, 1);
    const MulticastTree& tree = installed->mfts.at(groups[0].lid);
    const Outcome outcome = ask(home, {"drain", whole->switches()[tree.back().owner].description});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.output, HasSubstr("1 of the SM's multicast trees pass it"));
}

TEST_F(UnderTheFileEngine, SwitchesThatAreCutOffKeepTheirTablesAndAMissingSmIsNoticed) {
    start_both({"mport", "4", "2"});
    for (const LinkIndex cable : {cables[0], cables[1]}) toggle_and_wait(cable);
    ASSERT_EQ(status_in(home)["tables"]["switches"], 1);
    EXPECT_EQ(occurrences(home.read("lfts"), "Unicast lids"), 6U);
    live->stop_sm();
    EXPECT_TRUE(reaches_state(home, "refusing"));
}

}  // namespace

}  // namespace ibweave::testing
