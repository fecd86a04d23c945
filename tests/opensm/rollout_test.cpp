#include "formats/tables/mcfdbs.hpp"
#include "formats/topology/topology_file.hpp"
#include "harness/text.hpp"
#include "harness/wiring.hpp"
#include "opensm/fixture.hpp"
#include "opensm/status_fixture.hpp"

#include <nlohmann/json.hpp>

namespace ibweave::testing {

namespace {

const SmSetup stock_minhop{.engine = "minhop", .plugins = "(null)"};

nlohmann::json audit_of(const SimulatedSubnet& live, int expected_status) {
    live.client({IBWEAVE_COMMAND, "discover", "--out", "now.topo", "--lfts", "now.lfts", "--mcfdbs",
                 "now.mcfdbs"});
    const Outcome outcome = run_ibweave(live.scratch(), {"check", "now.topo", "--lfts", "now.lfts",
                                                         "--mcfdbs", "now.mcfdbs", "--json"});
    EXPECT_EQ(outcome.status, expected_status) << outcome.output << outcome.errors;
    return nlohmann::json::parse(outcome.output);
}

Fabric fabric_from(const std::string& dump) {
    std::istringstream input(dump);
    return Fabric(read_topology(input, "dump"));
}

TEST_F(InOpenSm, DiscoverSeesWhatTheStockToolsSee) {
    simulate({"mport", "24", "2", "--scramble", "--dead-links", "3", "--rate", "4xHDR"});
    EXPECT_EQ(wiring_of(fabric_from(live->client({IBWEAVE_COMMAND, "discover"}))),
              wiring_of(live->discover()));
    live->start_sm_and_wait({.options = "ibweave.lmc=1"});
    const Fabric fabric = live->discover();
    for (unsigned group = 1; group <= 34; ++group)
        request("join", fabric, group, every(97, group, fabric));
    live->sweep();

    EXPECT_EQ(audit_of(*live, 0)["lmc"], 1);
    EXPECT_EQ(wiring_of(fabric_from(live->scratch().read("now.topo"))), wiring_of(fabric));
    std::istringstream unicast(live->scratch().read("now.lfts"));
    std::istringstream multicast(live->scratch().read("now.mcfdbs"));
    EXPECT_TRUE(read_lft_dump(unicast, "lfts", fabric).lfts == live->read_unicast(fabric).lfts);
    const Mfts masks = read_mcfdbs(multicast, "mcfdbs", fabric);
    EXPECT_EQ(masks.size(), 34);
    EXPECT_EQ(masks, live->read_multicast(fabric));
}

TEST_F(InOpenSm, ANetFileReadsAsIbsimReadsIt) {
    const std::string net = sample("dialects/by-hand.net");
    live.emplace(net);
    EXPECT_EQ(wiring_of(fabric_from(net)), wiring_of(live->discover()));
}

TEST_F(InOpenSm, AuditSwitchOverAndRollBack) {
    simulate({"torus", "5"});
    live->start_sm_and_wait(stock_minhop);
    const auto lids = lids_on_ports();
    EXPECT_EQ(audit_of(*live, 1)["faults"][0]["kind"], "credit_loop");
    live->stop_sm();
    live->start_sm_and_wait();
    audit_of(*live, 0);
    EXPECT_EQ(lids_on_ports(), lids);
    live->stop_sm();
    live->start_sm_and_wait(stock_minhop);
    EXPECT_EQ(lids_on_ports(), lids);
}

TEST_F(InOpenSm, TheFileEngineIsCheckedWithOpenSmsOwnMulticastAndGoesStale) {
    simulate({"mport", "8", "2"});
    live->start_sm_and_wait(stock_minhop);
    live->client({IBWEAVE_COMMAND, "discover", "--out", "site.topo"});
    live->stop_sm();
    ASSERT_EQ(run_ibweave(live->scratch(), {"route", "site.topo", "--out", "tables"}).status, 0);
    live->start_sm_and_wait(
        {.extra = "lfts_file tables/opensm-lfts.dump", .engine = "file", .plugins = "(null)"});
    const Fabric fabric = live->discover();
    request("join", fabric, 1, every(3, 0, fabric));
    live->sweep();
    const auto audit = audit_of(*live, 0);
    EXPECT_EQ(audit["multicast"]["groups"], 1);
    EXPECT_EQ(audit["balance"], audit["ibweave"]["balance"]);

    live->change(fmt::format("Unlink \"S-{:016x}\"[5]",
                             number(fabric.switches()[switch_named(fabric, "L1-00003")].guid)));
    live->sweep();
    EXPECT_EQ(audit_of(*live, 1)["faults"][0]["kind"], "dead_end");
}

TEST_F(InOpenSm, EachOfAHostsSubnetsHasItsMetricsAndItsTables) {
    simulate({"mport", "4", "3"});
    live->start_sm_and_wait();
    const Scratch& cache = live->scratch();
    ASSERT_TRUE(reaches_state(cache, "in_charge"));
    SimulatedSubnet other(replaced(generated({"mport", "4", "2"}), "2000000", "3000000"));
    other.start_sm_and_wait({.environment = {"OSM_CACHE_DIR=" + cache.path().string()}});

    Outcome metrics;
    EXPECT_TRUE(eventually([&] {
        return (metrics = ask(cache, {"status", "--prometheus"})).status == 0 &&
               occurrences(metrics.output, "\nibweave_switches{") == 2;
    }));
    EXPECT_THAT(metrics.output, HasSubstr("# TYPE ibweave_switches gauge\n"
                                          "ibweave_switches{sm=\"0x0200000000100001\"} 20\n"
                                          "ibweave_switches{sm=\"0x0300000000100001\"} 6\n"));
    for (const SimulatedSubnet* subnet : {&*live, &other}) {
        subnet->client({IBWEAVE_COMMAND, "discover", "--out", "now.topo"});
        const Outcome audit =
            run_ibweave(subnet->scratch(), {"check", "now.topo", "--tables", cache.path()});
        EXPECT_EQ(audit.status, 0) << audit.output << audit.errors;
        const Outcome next = run_ibweave(
            subnet->scratch(), {"route", "now.topo", "--previous", cache.path(), "--out", "next"});
        EXPECT_THAT(next.output + next.errors, Not(HasSubstr("afresh")));
        EXPECT_EQ(next.status, 0);
    }

    other.stop_sm();
    metrics = ask(cache, {"status", "--prometheus"});
    EXPECT_EQ(metrics.status, 1);
    EXPECT_THAT(metrics.output, HasSubstr("ibweave_in_charge{sm=\"0x0300000000100001\"} 0\n"));

    create_directory(cache.path() / "third");
    const auto service =
        other.launch_client({IBWEAVE_COMMAND, "serve", "--lfts-file", "lfts", "--reload", "true",
                             "--cache", cache.path() / "third"},
                            "service.log");
    EXPECT_TRUE(eventually([&] {
        return occurrences(ask(cache, {"status", "--prometheus"}).output, "/third\"} 0\n") > 0;
    }));
}

Outcome rehearse(const std::string& dump, const std::string& settings = "",
                 const std::string& library_path = IBWEAVE_PLUGIN_DIR) {
    const Scratch scratch;
    scratch.write("dump", dump);
    scratch.write("opensm.conf", settings);
    const std::string programs = std::filesystem::path(IBWEAVE_COMMAND).parent_path();
    return run(scratch, {IBWEAVE_REHEARSE, "dump", "opensm.conf"},
               {"PATH=" + programs + ":" + std::getenv("PATH"), "LD_LIBRARY_PATH=" + library_path});
}

TEST(Rehearsal, PassesOnlyIfOpenSmRunsThePluginWithoutErrors) {
    const std::string dump = sample("dialects/iblinkinfo.txt");
    const Outcome good = rehearse(dump);
    EXPECT_EQ(good.status, 0);
    EXPECT_EQ(good.errors, "");
    EXPECT_THAT(good.output, AllOf(HasSubstr("routed 6 switches"), HasSubstr("Verdict    sound")));
    EXPECT_THAT(rehearse(dump, "", IBWEAVE_MISMATCHED_DIR "/debug").errors,
                HasSubstr("did not install"));

    const Outcome mistyped = rehearse(dump, "event_plugin_options ibweave.vsl=2\n");
    EXPECT_EQ(mistyped.status, 1);
    EXPECT_THAT(mistyped.errors, AllOf(HasSubstr("logged errors"), HasSubstr("IBW203")));
}

TEST(Rehearsal, TheSlowLinkOfAnNdrFabricStaysTheSlowOne) {
    Inventory tree = mport(4, 2);
    for (Cable& cable : tree.cables) cable.rate = parse_rate("4xNDR");
    for (Endpoint& port : tree.endpoints) port.rate = parse_rate("4xNDR");
    tree.cables.front().rate = parse_rate("4xHDR");
    const Outcome outcome = rehearse(dump_of(Fabric(tree)));
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_THAT(outcome.output,
                AllOf(HasSubstr("half its rate"), HasSubstr("4xEDR"), Not(HasSubstr("4xSDR"))));
}

TEST_F(InOpenSm, FilesThatAreWrittenUnderIbsimCanBeRead) {
    simulate({"mport", "4", "2"});
    live->start_sm_and_wait();
    live->client({IBWEAVE_COMMAND, "discover", "--out", "now.topo"});
    ASSERT_EQ(live->stop_sm(), 0);
    const auto mode = [&](const char* name) {
        return std::filesystem::status(live->scratch().path() / name).permissions();
    };
    EXPECT_EQ(mode("now.topo"), mode("fabric.topo"));
    EXPECT_EQ(mode("ibweave.state"), mode("fabric.topo"));
}

TEST_F(InOpenSm, DiscoverNamesThePortsToASilentSwitch) {
    simulate({"mport", "4", "2"});
    const Fabric fabric = live->discover();
    live->change(fmt::format("Error \"S-{:016x}\" 100",
                             number(fabric.switches()[switch_named(fabric, "L1-00003")].guid)));
    const Outcome outcome =
        live->try_client({IBWEAVE_COMMAND, "discover", "--timeout", "50", "--retries", "1"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors, AllOf(HasSubstr("no answer through port 4 of \"L2-00000\""),
                                      HasSubstr("no answer through port 4 of \"L2-00001\"")));
    EXPECT_EQ(fabric_from(outcome.output).switch_count(), fabric.switch_count() - 1);
}

TEST_F(InOpenSm, ADumpThatLacksItsLastBlockIsCalledShort) {
    simulate({"torus", "4,8", "1"});
    live->start_sm_and_wait(stock_minhop);
    ASSERT_EQ(find_owners(live->discover()).highest(), Lid{64});
    live->client({IBWEAVE_COMMAND, "discover", "--out", "now.topo", "--lfts", "now.lfts"});
    live->scratch().write("short.lfts", live->client({"dump_fts"}));
    const auto check = [&](const char* lfts) {
        return run_ibweave(live->scratch(), {"check", "now.topo", "--lfts", lfts});
    };
    const Outcome refused = check("short.lfts");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.errors, HasSubstr("short.lfts: the dump is short"));
    EXPECT_THAT(check("now.lfts").output, AllOf(HasSubstr("Verdict"), Not(HasSubstr("dead end"))));
}

TEST_F(InOpenSm, ANodeNameMapDoesNotTurnAggregationNodesIntoHosts) {
    Inventory tree = mport(4, 2);
    Endpoint& sharp = tree.endpoints.back();
    sharp.kind = EndpointKind::Aggregator;
    sharp.description = "Mellanox Technologies Aggregation Node";
    live.emplace(dump_of(Fabric(tree)));
    live->scratch().write("names", to_string(sharp.node_guid) + " \"sharp-1\"\n");
    live->start_sm_and_wait({.extra = "node_name_map_name names"});
    EXPECT_THAT(live->log(), HasSubstr("routed 6 switches and 7 host ports"));

    const std::string renamed =
        replaced(live->client({"ibnetdiscover"}), sharp.description, "sharp-1");
    EXPECT_EQ(fabric_from(renamed).host_count(), 7U);
}

TEST_F(InOpenSm, SiteFilesAreHonouredOrLogged) {
    simulate({"mport", "8", "2"});
    const Fabric fabric = live->discover();
    live->scratch().write(
        "roots", to_string(fabric.switches()[switch_named(fabric, "L2-00003")].guid) + "\n");
    live->start_sm_and_wait(
        {.extra = "root_guid_file roots\nids_guid_file roots\nio_guid_file absent"});
    EXPECT_THAT(live->log(),
                AllOf(HasSubstr("root_guid_file helps"), HasSubstr("ids_guid_file is ignored"),
                      HasSubstr("io_guid_file is ignored")));
    expect_tables_as_offline({"--root-guids", "roots"});
}

}  // namespace

}  // namespace ibweave::testing
