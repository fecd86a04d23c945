// `ibweave serve` beside a stock opensm that runs the file engine.

#include "opensm/service_fixture.hpp"

namespace ibweave::testing {

namespace {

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

TEST_F(UnderTheFileEngine, AnSmThatDoesNotLoadTheFileIsFoundOut) {
    start_sm({"torus", "5,5"});
    launch("true", {"--load-timeout", "1"});
    ASSERT_TRUE(reaches_state(home, "refusing"));
    EXPECT_THAT(log(), HasSubstr("the SM has not read"));
}

TEST_F(UnderTheFileEngine, AStageThatIsNotLoadedLeavesTheChangeUnfinished) {
    start_sm({"mport", "8", "2"});
    launch(fmt::format("test -e {} || {}", path_of("deaf"), reload_command()),
           {"--load-timeout", "3"});
    ASSERT_TRUE(reaches_state(home, "in_charge")) << log();
    home.write("deaf", "");
    home.write("policy.json", R"({"drain": ["L2-00000"]})");
    ASSERT_TRUE(eventually([&] { return occurrences(log(), "stops at a proven stage") > 0; }));
    std::filesystem::remove(path_of("deaf"));
    EXPECT_TRUE(comes_to_show(home, "/drains/0/state", "drained"));
}

TEST_F(UnderTheFileEngine, AnSmThatCannotLoadTheFileIsRefusedThoughAnotherProcessReadsIt) {
    start_both({"mport", "4", "2"});
    for (const bool has_cache : {true, false}) {
        service.reset();
        live->stop_sm();
        settings = has_cache ? "use_ucast_cache TRUE" : "";
        start_file_engine(has_cache ? "file" : "updn");
        const char* remedy = has_cache ? "set use_ucast_cache FALSE" : "set routing_engine file";
        launch(fmt::format("grep -q Unicast {}; {}", path_of("lfts"), reload_command()));
        ASSERT_TRUE(eventually([&] {
            return occurrences(status_in(home)["errors"].dump(), remedy) > 0;
        })) << log();
        EXPECT_TRUE(reaches_state(home, "refusing")) << log();
    }
    service.reset();
    launch();
    live->stop_sm();
    start_file_engine("file,updn");
    EXPECT_TRUE(reaches_state(home, "in_charge")) << log();
}

TEST_F(UnderTheFileEngine, TheSmRestartsWhileTheHostsWithTheHighestLidsAreOff) {
    for (const std::string lmc : {"0", "2"}) {
        settings = "lmc " + lmc;
        start_both({"mport", "8", "3"});
        service.reset();
        live->stop_sm();
        const std::vector<EndpointIndex> hosts = hosts_of(*whole);
        for (const EndpointIndex host : hosts) {
            if (whole->endpoints()[host].lid > Lid{40}) unplug(whole->endpoints()[host]);
        }
        // The switches' LIDs then come down too, and those of the other hosts change.
        settings += "\nreassign_lids TRUE";
        start_file_engine();
        settle();
        const Fabric left = live->discover();
        ASSERT_LT(number(find_owners(left).highest()) / lft_block_size,
                  number(find_owners(*whole).highest()) / lft_block_size);
        EXPECT_THAT(live->log(), Not(HasSubstr("minhop")));
        EXPECT_TRUE(tables_are_sound(left)) << lmc;
        EXPECT_EQ(live->stop_sm(), 0);
    }
}

TEST_F(UnderTheFileEngine, TheFileOfRouteIsLoadedWhileTheHostsWithTheHighestLidsAreOff) {
    settings = "lmc 4";
    start_sm({"mport", "8", "2"});
    live->client({IBWEAVE_COMMAND, "discover", "--out", "site.topo"});
    live->stop_sm();
    ASSERT_EQ(run_ibweave(live->scratch(),
                          {"route", "site.topo", "--lmc", "4", "--lfts-file", path_of("lfts")})
                  .status,
              0);
    for (const EndpointIndex host : hosts_of(*whole)) {
        if (whole->endpoints()[host].lid > Lid{100}) unplug(whole->endpoints()[host]);
    }
    start_file_engine();
    settle();
    EXPECT_THAT(live->log(), Not(HasSubstr("minhop")));
    EXPECT_TRUE(tables_are_sound(live->discover()));
    EXPECT_EQ(live->stop_sm(), 0);
}

TEST_F(UnderTheFileEngine, NoFileIsWrittenForAnSmOnASwitchWithAnLmcOf7) {
    settings = "lmc 7";
    start_sm({"mport", "4", "2"});
    const std::string first = home.read("lfts");
    launch();
    ASSERT_TRUE(reaches_state(home, "refusing")) << log();
    EXPECT_THAT(log(), HasSubstr("set lmc 6"));
    EXPECT_EQ(home.read("lfts"), first);
}

TEST_F(UnderTheFileEngine, TheFileCanBeAudited) {
    settings = "lmc 1";
    start_both({"mport", "4", "2"});
    std::istringstream file(home.read("lfts"));
    EXPECT_EQ(count_differences(read_lft_dump(file, "lfts", *whole).lfts, installed->lfts), 0U);
}

TEST_F(UnderTheFileEngine, HostsThatGoDuringAStageDoNotHoldItUp) {
    start_sm({"mport", "8", "2"});
    launch(
        fmt::format("if test -e {0}; then rm {0}; else {1}; fi", path_of("skip"), reload_command()),
        {"--load-timeout", "86400"});
    ASSERT_TRUE(reaches_state(home, "in_charge")) << log();
    settle();
    home.write("skip", "");
    home.write("policy.json", R"({"drain": ["L2-00000"]})");
    ASSERT_TRUE(eventually([&] { return !std::filesystem::exists(path_of("skip")); }));
    live->sm().signal(SIGSTOP);
    for (const EndpointIndex host : every(1, 24, *whole)) unplug(whole->endpoints()[host]);
    live->sm().signal(SIGCONT);
    EXPECT_TRUE(comes_to_show(home, "/drains/0/state", "drained")) << log();
}

TEST_F(UnderTheFileEngine, AStrayEntryForALidThatNobodyOwnsCausesNoReload) {
    start_both({"mport", "4", "2"});
    const Endpoint& gone = whole->endpoints()[hosts_of(*whole)[2]];
    ASSERT_LT(gone.lid, find_owners(*whole).highest());
    unplug(gone);
    ASSERT_TRUE(comes_to_show(home, "/tables/host_ports", 7));
    sweep_and_await_a_reading();
    const int changes = status_in(home)["changes"];
    write_behind_the_sm(gone.lid, Port{3});
    for (int round = 0; round < 4; ++round) sweep_and_await_a_reading();
    EXPECT_EQ(status_in(home)["changes"], changes) << log();
    EXPECT_TRUE(reaches_state(home, "in_charge"));
}

TEST_F(UnderTheFileEngine, AnEntryThatAnotherHasWrittenIsPutRight) {
    start_both({"mport", "4", "2"});
    const int changes = status_in(home)["changes"];
    write_behind_the_sm(whole->endpoints()[hosts_of(*whole).back()].lid, Port{1});
    ASSERT_FALSE(tables_are_sound(*whole));
    live->sweep();
    EXPECT_TRUE(eventually([&] { return status_in(home)["changes"] > changes; })) << log();
    expect_sound();
    EXPECT_THAT(log(), Not(HasSubstr("[IBW128]")));
}

TEST_F(UnderTheFileEngine, TheSmsOfOtherSubnetsGetNoSignal) {
    const std::string dump = generated({"mport", "4", "2"});
    SimulatedSubnet with_other_file(dump);
    SimulatedSubnet on_other_port(dump);
    const Fabric fabric = on_other_port.discover();
    with_other_file.start_sm_and_wait(
        {.extra = "lfts_file opensm.conf", .engine = "updn", .plugins = "(null)"});
    on_other_port.start_sm_and_wait(
        {.extra = fmt::format("lfts_file {}\nguid {}", path_of("lfts"),
                              to_string(fabric.endpoints()[hosts_of(fabric)[7]].guid)),
         .engine = "updn",
         .plugins = "(null)",
         .environment = {"SIM_HOST=H-0200000000100070"}});
    start_both({"mport", "8", "2"});
    EXPECT_EQ(ask(home, {"drain", "L2-00000"}).status, 0);
    for (SimulatedSubnet* other : {&with_other_file, &on_other_port}) {
        other->sweep();
        EXPECT_EQ(other->times_logged("SUBNET UP"), 2U);
    }
}

TEST_F(UnderTheFileEngine, TablesAreReadSeveralBlocksAtATime) {
    start_sm({"mport", "8", "2"});
    live->client(with_record({IBWEAVE_COMMAND, "discover", "--lfts", "l"}));
    int on_the_wire = 0;
    int most = 0;
    for (const WireRecord& packet : packets_in(live->scratch().read("sent"))) {
        if (packet.is_about_an_lft()) most = std::max(most, on_the_wire += packet.is_sent ? 1 : -1);
    }
    EXPECT_EQ(most, 4);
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
    toggle_and_wait(cables[0]);
    toggle(cables[1]);
    ASSERT_TRUE(comes_to_show(home, "/tables/switches", 1));
    EXPECT_EQ(occurrences(home.read("lfts"), "Unicast lids"), 6U);
    live->stop_sm();
    EXPECT_TRUE(reaches_state(home, "refusing"));
}

}  // namespace

}  // namespace ibweave::testing
