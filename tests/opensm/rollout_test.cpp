#include "formats/tables/mcfdbs.hpp"
#include "formats/topology/topology_file.hpp"
#include "harness/text.hpp"
#include "harness/wiring.hpp"
#include "opensm/fixture.hpp"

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

TEST(Rehearsal, PassesOnlyIfOpenSmRunsThePlugin) {
    const auto rehearse = [](const std::string& library_path) {
        const std::string programs = std::filesystem::path(IBWEAVE_COMMAND).parent_path();
        return run(
            Scratch(), {IBWEAVE_REHEARSE, IBWEAVE_SAMPLES "/dialects/iblinkinfo.txt"},
            {"PATH=" + programs + ":" + std::getenv("PATH"), "LD_LIBRARY_PATH=" + library_path});
    };
    const Outcome good = rehearse(IBWEAVE_PLUGIN_DIR);
    EXPECT_EQ(good.status, 0);
    EXPECT_EQ(good.errors, "");
    EXPECT_THAT(good.output, AllOf(HasSubstr("routed 6 switches"), HasSubstr("Verdict    sound")));
    EXPECT_THAT(rehearse(IBWEAVE_MISMATCHED_DIR).errors, HasSubstr("did not install"));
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
