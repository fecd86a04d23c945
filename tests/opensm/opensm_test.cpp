// The plugin in the real OpenSM, under ibsim. Tables are read back from the simulated switches.

#include <fmt/core.h>

#include <sstream>

#include "formats/guid2lid.hpp"
#include "formats/ibnetdiscover.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/plain_judge.hpp"
#include "harness/reference_fabrics.hpp"
#include "opensm/simulated_subnet.hpp"

namespace ibweave::testing {

namespace {

constexpr const char* installed = "ibweave tables configured on all switches";

class InOpenSm : public ::testing::Test {
protected:
    void simulate(Words shape) {
        shape.insert(shape.begin(), "generate");
        live.emplace(run_ibweave(Scratch(), shape).output);
    }

    /// What the command makes of the dump that ibsim was given.
    LftDump route_offline(const Fabric& fabric, Words options) const {
        options.insert(options.begin(), {"route", "fabric.topo", "--out", "offline"});
        EXPECT_EQ(run_ibweave(live->scratch(), options).status, 0);
        std::istringstream input(live->scratch().read("offline/opensm-lfts.dump"));
        return read_lft_dump(input, "offline", fabric);
    }

    void expect_tables_as_offline(const Words& options) const {
        const Fabric fabric = live->discover();
        const LftDump offline = route_offline(fabric, options);
        const LftDump on_switches = live->read_unicast(fabric);
        EXPECT_TRUE(on_switches.lids == offline.lids);
        EXPECT_TRUE(on_switches.tables == offline.tables);
    }

    bool tables_are_sound(const Fabric& fabric, const std::vector<Group>& groups = {}) const {
        const LftDump unicast = live->read_unicast(fabric);
        MulticastTables multicast = live->read_multicast(fabric);
        PlainJudge judge(fabric);
        judge.send_unicast(unicast.lids, unicast.tables);
        for (const Group& group : groups) judge.send_multicast(group, multicast[group.lid]);
        return judge.finds_all_sound();
    }

    Group request(const std::string& action, const Fabric& fabric, unsigned group,
                  const std::vector<EndpointIndex>& ports) const {
        Words command{IBWEAVE_JOIN_GROUP, action, std::to_string(group)};
        for (const EndpointIndex port : ports)
            command.push_back(to_string(fabric.endpoints()[port].guid));
        return {.lid = static_cast<Lid>(std::stoul(live->client(command))),
                .receivers = ports,
                .senders = ports};
    }

    /// By description, as the ports themselves report them.
    std::map<std::string, unsigned> lids_on_ports() const {
        std::map<std::string, unsigned> lids;
        const Fabric fabric = live->discover();
        for (const Endpoint& port : fabric.endpoints()) lids[port.description] = number(port.lid);
        return lids;
    }

    static std::string host(std::uint64_t number) {
        return fmt::format("\"H-{:016x}\"", 0x0200'0000'0010'0000 + 16 * number);
    }

    static ManagerSetup spoilt(unsigned unicast, unsigned multicast) {
        return {.library_path = IBWEAVE_FAULTY_DIR,
                .environment = {fmt::format("SPOIL_UNICAST={}", unicast),
                                fmt::format("SPOIL_MULTICAST={}", multicast)}};
    }

    std::optional<SimulatedSubnet> live;
};

class WithEitherEngine : public InOpenSm, public ::testing::WithParamInterface<std::string> {};

std::vector<EndpointIndex> every(std::size_t step, std::size_t first, const Fabric& fabric) {
    const std::vector<EndpointIndex> hosts = hosts_of(fabric);
    std::vector<EndpointIndex> chosen;
    for (std::size_t index = first; index < hosts.size(); index += step)
        chosen.push_back(hosts[index]);
    return chosen;
}

}  // namespace

TEST_P(WithEitherEngine, TablesEqualTheCommandsAndGroupsGetOneCopy) {
    simulate({"mport", "8", "3"});
    live->start_manager_and_wait({.options = "ibweave.engine=" + GetParam(), .extra = "lmc 4"});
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
    EXPECT_EQ(live->stop_manager(), 0);
}

INSTANTIATE_TEST_SUITE_P(Engine, WithEitherEngine, ::testing::Values("tree", "mlid"),
                         [](const auto& test) { return test.param; });

TEST_F(InOpenSm, BringsUpAProductionFabric) {
    const auto dump = reference_fabric("real/selene-compute-hdr.topo");
    if (!dump) GTEST_SKIP() << "the reference fabrics are absent";
    live.emplace(Scratch().read(*dump));
    live->start_manager_and_wait();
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
        live->start_manager_and_wait({.options = "ibweave.lmc=auto ibweave.threads=2"});
        expect_tables_as_offline({"--lmc", "auto"});
    }
}

TEST_F(InOpenSm, WeighsLinksByTheRatesItReadsFromThePorts) {
    Inventory inventory = mport(8, 2);
    inventory.cables[5].rate = {1, Speed::Sdr};
    std::ostringstream dump;
    write_ibnetdiscover(dump, Fabric(inventory));
    live.emplace(dump.str());
    live->start_manager_and_wait();
    expect_tables_as_offline({});
    const Fabric fabric = live->discover();
    EXPECT_FALSE(live->read_unicast(fabric).tables ==
                 route_offline(fabric, {"--ignore-speeds"}).tables);
}

TEST_F(InOpenSm, TheFileEngineLoadsTheCommandsOutputUnchanged) {
    for (const Words& options :
         {Words{"--lmc", "4"}, Words{"--lmc", "4", "--engine", "mlid", "--compact"}}) {
        simulate({"mport", "8", "3"});
        route_offline(live->discover(), options);
        live->scratch().write(guid2lid_name, live->scratch().read("offline/guid2lid"));
        live->start_manager_and_wait({.extra = "lmc 4\nlfts_file offline/opensm-lfts.dump",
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
    live->start_manager_and_wait();
    ASSERT_EQ(lids_on_ports().at("node00003 HCA-1"), 8U);
    live->stop_manager();

    live->change("Clear " + host(3));
    live->change("ReLink " + host(7));
    live->start_manager_and_wait();
    EXPECT_FALSE(lids_on_ports().contains("node00003 HCA-1"));
    EXPECT_NE(lids_on_ports().at("node00007 HCA-1"), 8U);

    live->change("ReLink " + host(3));
    live->await_log("routed 6 switches and 8 host ports");
    EXPECT_EQ(lids_on_ports().at("node00003 HCA-1"), 8U);
    EXPECT_TRUE(eventually([&] { return tables_are_sound(live->discover()); }));
}

TEST_F(InOpenSm, KeepsTheLidsOfAStockEngineUnlessAskedToRenumber) {
    simulate({"mport", "4", "3", "--scramble"});
    live->start_manager_and_wait({.engine = "minhop"});
    EXPECT_THAT(live->log(), AllOf(HasSubstr("loaded, but idle"), Not(HasSubstr("LIDs at LMC"))));
    const auto stock = lids_on_ports();
    live->stop_manager();

    live->scratch().write(guid2lid_name, "");
    live->start_manager_and_wait();
    EXPECT_EQ(lids_on_ports(), stock);
    live->stop_manager();

    live->start_manager_and_wait({.options = "ibweave.renumber=1"});
    EXPECT_NE(lids_on_ports(), stock);
    expect_tables_as_offline({});
}

TEST_F(InOpenSm, ReassignLidsRenumbersByPosition) {
    simulate({"mport", "4", "3", "--scramble"});
    live->start_manager_and_wait({.extra = "reassign_lids TRUE\nlmc 1"});
    expect_tables_as_offline({"--lmc", "1"});
}

TEST_F(InOpenSm, APulledCableMovesMlidOnToTheNextEngineAndNoLid) {
    simulate({"mport", "4", "3"});
    live->start_manager_and_wait(
        {.options = "ibweave.engine=mlid ibweave.lmc=auto", .extra = "use_ucast_cache TRUE"});
    const auto before = lids_on_ports();
    live->change("Unlink \"S-0200000001000030\"[3]");
    live->await_log("engine tree routed");
    EXPECT_THAT(live->log(),
                HasSubstr("engine mlid is passed over: the fabric is not an m-port n-tree"));
    EXPECT_EQ(lids_on_ports(), before);
    EXPECT_TRUE(eventually([&] { return tables_are_sound(live->discover()); }));
}

TEST_F(InOpenSm, ALeafThatLeavesAndReturnsIsRoutedAgain) {
    simulate({"mport", "4", "3"});
    live->start_manager_and_wait();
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
    live->start_manager_and_wait(spoilt(1, 1));
    EXPECT_THAT(live->log(),
                AllOf(HasSubstr("engine tree is passed over: the verifier found dead_end"),
                      HasSubstr("engine plain routed"), HasSubstr(installed)));
    expect_tables_as_offline({"--engine", "plain"});

    const Fabric fabric = live->discover();
    const Group group = request("join", fabric, 1, every(3, 0, fabric));
    EXPECT_TRUE(eventually([&] { return tables_are_sound(fabric, {group}); }));
    EXPECT_THAT(live->log(), HasSubstr("the balanced tree of group 0xc001 is passed over"));
}

TEST_F(InOpenSm, WithNoSoundResultItRefusesAndSaysWhy) {
    simulate({"mport", "4", "3"});
    ManagerSetup setup = spoilt(2, 0);
    setup.engine = "ibweave";
    live->start_manager_and_wait(setup);
    EXPECT_THAT(live->log(),
                AllOf(HasSubstr("ibweave: ERROR: refused to route: no engine gave tables"),
                      HasSubstr("minhop tables configured"), Not(HasSubstr(installed))));
}

TEST_F(InOpenSm, ARefusedGroupHasNoMasks) {
    simulate({"mport", "4", "3"});
    live->start_manager_and_wait(spoilt(0, 2));
    const Fabric fabric = live->discover();
    request("join", fabric, 1, every(3, 0, fabric));
    live->sweep();
    EXPECT_THAT(live->log(), HasSubstr("refused to route a group: group 0xc001 has no tree"));
    EXPECT_THAT(live->read_multicast(fabric), IsEmpty());
}

TEST_F(InOpenSm, BadOptionsAreLoggedAndRoutingGoesOn) {
    simulate({"mport", "16", "3"});
    live->start_manager_and_wait({.options = "ibweave.lanes=%s%n ibweave.lmc=7"});
    EXPECT_THAT(live->log(),
                AllOf(HasSubstr("ERROR: option \"ibweave.lanes=%s%n\" is ignored: unknown key"),
                      HasSubstr("LMC 5 would fit"), HasSubstr(installed)));
}

TEST_F(InOpenSm, AMismatchedBuildRefusesToLoad) {
    simulate({"mport", "4", "2"});
    live->start_manager_and_wait({.engine = "ibweave", .library_path = IBWEAVE_MISMATCHED_DIR});
    EXPECT_THAT(live->scratch().read("opensm.err"), HasSubstr("built for another build of OpenSM"));
    EXPECT_THAT(live->log(), Not(HasSubstr(installed)));
}

}  // namespace ibweave::testing
