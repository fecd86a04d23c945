// The plugin in the real OpenSM, under ibsim. Tables are read back from the simulated switches.

#include "formats/tables/guid2lid.hpp"
#include "harness/reference_fabrics.hpp"
#include "opensm/fixture.hpp"

namespace ibweave::testing {

namespace {

constexpr const char* installed = "ibweave tables configured on all switches";

class WithEitherEngine : public InOpenSm, public ::testing::WithParamInterface<std::string> {};

}  // namespace

TEST_P(WithEitherEngine, TablesEqualTheCommandsAndGroupsGetOneCopy) {
    simulate({"mport", "8", "3"});
    live->start_sm_and_wait({.options = "ibweave.engine=" + GetParam(), .extra = "lmc 4"});
    EXPECT_THAT(live->log(), AllOf(HasSubstr(installed),
                                   HasSubstr("engine " + GetParam() + " routed 80 switches"),
                                   Not(HasSubstr("ibweave: ERROR"))));
    expect_tables_as_offline({"--lmc", "4", "--engine", GetParam()});

    const Fabric fabric = live->discover();
    std::vector<Group> groups{request("join", fabric, 1, every(1, 0, fabric)),
                              request("join", fabric, 2, every(9, 3, fabric)),
                              request("join", fabric, 3, every(200, 5, fabric))};
    // A member that only sends keeps its port, and a switch can be a member too.
    const std::vector<EndpointIndex> mixed =
        as_member_list({hosts_of(fabric)[0], hosts_of(fabric)[99], fabric.management_endpoint(70)});
    request("send-only", fabric, 4, {mixed[0]});
    groups.push_back({.lid = request("join", fabric, 4, {mixed[1], mixed[2]}).lid,
                      .receivers = mixed,
                      .senders = mixed});
    EXPECT_TRUE(eventually([&] { return tables_are_sound(fabric, groups); }));

    request("leave", fabric, 1, every(2, 0, fabric));
    groups[0].receivers = groups[0].senders = every(2, 1, fabric);
    EXPECT_TRUE(eventually([&] { return tables_are_sound(fabric, groups); }));
    live->sweep();
    EXPECT_TRUE(tables_are_sound(fabric, groups));
    EXPECT_EQ(live->stop_sm(), 0);
}

INSTANTIATE_TEST_SUITE_P(Engine, WithEitherEngine, ::testing::Values("tree", "mlid"),
                         [](const auto& test) { return test.param; });

TEST_F(InOpenSm, BringsUpAProductionFabric) {
    const auto dump = reference_fabric("real/selene-compute-hdr.topo");
    if (!dump) GTEST_SKIP() << "the reference fabrics are absent";
    live.emplace(Scratch().read(*dump));
    live->start_sm_and_wait();
    EXPECT_THAT(live->log(), AllOf(HasSubstr(installed),
                                   HasSubstr("engine tree routed 666 switches and 3675 host ports"),
                                   Not(HasSubstr("ibweave: ERROR"))));
}

TEST_F(InOpenSm, RoutesEveryGeneratedShapeAsTheCommandDoes) {
    for (const Words& shape :
         {Words{"kary", "3", "3", "--rate", "4xHDR"},
          Words{"fattree", "6,4,3", "1,3,2", "1,1,2", "--scramble", "--dead-links", "5",
                "--dead-switches", "1", "--dead-hosts", "4"}}) {
        simulate(shape);
        live->start_sm_and_wait({.options = "ibweave.lmc=auto ibweave.threads=2"});
        expect_tables_as_offline({"--lmc", "auto"});
    }
}

TEST_F(InOpenSm, WeighsLinksByTheRatesItReadsFromThePorts) {
    Inventory inventory = mport(8, 2);
    inventory.cables[5].rate = {1, Speed::Sdr};
    live.emplace(dump_of(Fabric(inventory)));
    live->start_sm_and_wait();
    expect_tables_as_offline({});
    const Fabric fabric = live->discover();
    EXPECT_FALSE(live->read_unicast(fabric).lfts ==
                 route_offline(fabric, {"--ignore-speeds"}).lfts);
}

TEST_F(InOpenSm, TheFileEngineLoadsTheCommandsOutputUnchanged) {
    for (const Words& options :
         {Words{"--lmc", "4"}, Words{"--lmc", "4", "--engine", "mlid", "--compact"}}) {
        simulate({"mport", "8", "3"});
        route_offline(live->discover(), options);
        live->scratch().write(guid2lid_name, live->scratch().read("offline/guid2lid"));
        live->start_sm_and_wait({.extra = "lmc 4\nlfts_file offline/opensm-lfts.dump",
                                 .engine = "file,no_fallback",
                                 .plugins = "(null)"});
        EXPECT_THAT(live->log(), HasSubstr("file tables configured on all switches"));
        expect_tables_as_offline(options);
    }
}

TEST_F(InOpenSm, AHostThatIsOffOverARestartGetsItsOldLid) {
    simulate({"mport", "4", "2"});
    // LID 8 is where node 7 belongs by position, so only the reservation can keep it for node 3.
    live->scratch().write(guid2lid_name, "0x0200000000100031 0x0008 0x0008\n\n");
    live->change("Unlink " + host(7));
    live->start_sm_and_wait();
    ASSERT_EQ(lids_on_ports().at("node00003 HCA-1"), 8U);
    live->stop_sm();

    live->change("Clear " + host(3));
    live->change("ReLink " + host(7));
    live->start_sm_and_wait();
    EXPECT_FALSE(lids_on_ports().contains("node00003 HCA-1"));
    EXPECT_NE(lids_on_ports().at("node00007 HCA-1"), 8U);

    live->change("ReLink " + host(3));
    live->await_log("routed 6 switches and 8 host ports");
    EXPECT_EQ(lids_on_ports().at("node00003 HCA-1"), 8U);
    EXPECT_TRUE(eventually([&] { return tables_are_sound(live->discover()); }));
}

TEST_F(InOpenSm, KeepsTheLidsOfAStockEngineUnlessAskedToRenumber) {
    simulate({"mport", "4", "3", "--scramble"});
    live->start_sm_and_wait({.engine = "minhop"});
    EXPECT_THAT(live->log(), AllOf(HasSubstr("loaded, but idle"), Not(HasSubstr("LIDs at LMC"))));
    const auto stock = lids_on_ports();
    live->stop_sm();

    live->scratch().write(guid2lid_name, "");
    live->start_sm_and_wait();
    EXPECT_EQ(lids_on_ports(), stock);
    live->stop_sm();

    live->start_sm_and_wait({.options = "ibweave.renumber=1"});
    EXPECT_NE(lids_on_ports(), stock);
    expect_tables_as_offline({});
}

TEST_F(InOpenSm, ReservationsSurviveALargerLmcInOpenSmsOwnConfiguration) {
    simulate({"mport", "4", "2"});
    const std::string reservation = "0x000000000000dead 0x0042 0x0043";
    live->scratch().write(guid2lid_name, reservation + "\n\n");
    live->start_sm_and_wait({.options = "ibweave.lmc=1", .extra = "lmc 3"});
    EXPECT_THAT(live->scratch().read(guid2lid_name), HasSubstr(reservation));
}

TEST_F(InOpenSm, SteeredPathQueriesGiveEachSourceItsOwnLid) {
    simulate({"mport", "4", "3"});
    const auto lid_told_to = [&](unsigned source) {
        const std::string answer =
            live->client({"saquery", "--sgid-to-dgid",
                          fmt::format("fe80::200:0:10:{:x}-fe80::200:0:10:81", 16 * source + 1)});
        return std::stoul(answer.substr(answer.find_first_of("0123456789", answer.find("dlid"))));
    };
    live->start_sm_and_wait(
        {.options = "ibweave.engine=mlid ibweave.steer-paths=1", .extra = "lmc 2"});
    for (unsigned source = 0; source < 4; ++source) EXPECT_EQ(lid_told_to(source), 36 + source);
    EXPECT_EQ(live->stop_sm(), 0);
    live->start_sm_and_wait({.options = "ibweave.engine=mlid", .extra = "lmc 2"});
    for (unsigned source = 0; source < 4; ++source) EXPECT_EQ(lid_told_to(source), 36U);
}

TEST_F(InOpenSm, ReassignLidsRenumbersByPosition) {
    simulate({"mport", "4", "3", "--scramble"});
    live->start_sm_and_wait({.extra = "reassign_lids TRUE\nlmc 1"});
    expect_tables_as_offline({"--lmc", "1"});
}

TEST_F(InOpenSm, MlidRoutesRoundAPulledCableAndReturnsToTheScheme) {
    simulate({"mport", "4", "3"});
    live->start_sm_and_wait(
        {.options = "ibweave.engine=mlid ibweave.lmc=auto", .extra = "use_ucast_cache TRUE"});
    const auto before = lids_on_ports();
    const Lfts published = lfts_on_switches().lfts;
    live->change("Unlink \"S-0200000001000030\"[3]");
    live->sweep();
    EXPECT_THAT(live->log(), Not(HasSubstr("passed over")));
    EXPECT_EQ(lids_on_ports(), before);
    EXPECT_TRUE(eventually([&] { return tables_are_sound(live->discover()); }));
    live->change("ReLink \"S-0200000001000030\"[3]");
    live->sweep();
    EXPECT_TRUE(eventually([&] { return lfts_on_switches().lfts == published; }));
}

TEST_F(InOpenSm, ALeafThatLeavesAndReturnsIsRoutedAgain) {
    simulate({"mport", "4", "3"});
    live->start_sm_and_wait();
    const Fabric whole = live->discover();
    Group group = request("join", whole, 1, every(1, 0, whole));
    live->change("Unlink \"S-0200000001000070\"");
    live->await_log("routed 19 switches and 14 host ports");
    const Fabric smaller = live->discover();
    group.receivers = group.senders = hosts_of(smaller);
    EXPECT_TRUE(eventually([&] { return tables_are_sound(smaller, {group}); }));
    live->change("ReLink \"S-0200000001000070\"");
    live->await_log("routed 20 switches and 16 host ports", 2);
    live->sweep();
    expect_tables_as_offline({});
}

TEST_F(InOpenSm, FaultyTablesAreNeverInstalled) {
    simulate({"mport", "4", "3"});
    live->start_sm_and_wait(spoilt("tree", 1));
    EXPECT_THAT(live->log(),
                AllOf(HasSubstr("engine tree is passed over: the verifier found dead_end"),
                      HasSubstr("engine plain routed"), HasSubstr(installed)));
    expect_tables_as_offline({"--engine", "plain"});

    const Fabric fabric = live->discover();
    const Group group = request("join", fabric, 1, every(3, 0, fabric));
    EXPECT_TRUE(eventually([&] { return tables_are_sound(fabric, {group}); }));
    EXPECT_THAT(live->log(), HasSubstr("the balanced tree of group 0xc001 is passed over"));
}

TEST_F(InOpenSm, AutoGoesFromEngineToEngineUntilOneIsSound) {
    simulate({"mesh", "9,9"});
    live->start_sm_and_wait(spoilt("dor general", 0));
    EXPECT_THAT(live->log(),
                AllOf(HasSubstr("ERROR: engine dor is passed over"),
                      HasSubstr("ERROR: engine general is passed over"), HasSubstr(" [IBW221]\n"),
                      HasSubstr("engine tree routed"), HasSubstr(installed)));
    expect_tables_as_offline({"--engine", "tree"});
}

TEST_F(InOpenSm, WithNoSoundResultItRefusesAndSaysWhy) {
    simulate({"mport", "4", "3"});
    SmSetup setup = spoilt("tree plain", 0);
    setup.engine = "ibweave";
    live->start_sm_and_wait(setup);
    EXPECT_THAT(live->log(),
                AllOf(HasSubstr("ibweave: ERROR: refused to route: no engine gave tables"),
                      HasSubstr("minhop tables configured"), Not(HasSubstr(installed))));
}

TEST_F(InOpenSm, ARefusedGroupHasNoMasks) {
    simulate({"mport", "4", "3"});
    live->start_sm_and_wait(spoilt("", 2));
    const Fabric fabric = live->discover();
    request("join", fabric, 1, every(3, 0, fabric));
    live->sweep();
    EXPECT_THAT(live->log(), HasSubstr("refused to route a group: group 0xc001 has no tree"));
    EXPECT_THAT(live->read_multicast(fabric), IsEmpty());
}

TEST_F(InOpenSm, BadOptionsAreLoggedAndRoutingGoesOn) {
    simulate({"mport", "16", "3"});
    live->start_sm_and_wait({.options = "ibweave.lines=%s%n ibweave.lmc=7"});
    EXPECT_THAT(live->log(),
                AllOf(HasSubstr("ERROR: option \"ibweave.lines=%s%n\" is ignored: unknown key"),
                      HasSubstr("LMC 5 would fit"), HasSubstr(installed)));
}

TEST_F(InOpenSm, AMismatchedBuildRefusesToLoad) {
    simulate({"mport", "4", "2"});
    live->start_sm_and_wait({.engine = "ibweave", .library_path = IBWEAVE_MISMATCHED_DIR "/debug"});
    EXPECT_THAT(live->scratch().read("opensm.err"), HasSubstr("built for another build of OpenSM"));
    EXPECT_THAT(live->log(), Not(HasSubstr(installed)));
}

}  // namespace ibweave::testing
