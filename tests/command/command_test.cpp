// The real command, as a user or a script runs it.

#include <csignal>

#include "command/fixture.hpp"
#include "harness/reference_fabrics.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {

namespace {

struct Production {
    const char* file;
    unsigned switches;
    unsigned host_ports;
    unsigned stock_routes;  ///< On the busiest link, under the best of OpenSM's engines.
};

class ProductionDump : public Command, public ::testing::WithParamInterface<Production> {};

}  // namespace

TEST_F(Command, RoutesAndChecksADegradedTree) {
    generate("worn", {"mport", "8", "3", "--dead-links", "5", "--dead-hosts", "2", "--scramble",
                      "--seed", "7"});
    scratch.write("all.json", R"({"groups": [{"members": "all"}]})");
    const auto routed =
        json_of({"route", "worn", "--lmc", "auto", "--groups", "all.json", "--out", "new/tables"});
    EXPECT_EQ(routed["switches"], 80);
    EXPECT_EQ(routed["host_ports"], 126);
    EXPECT_EQ(routed["engine"], "tree");
    EXPECT_EQ(routed["lmc"], 4);
    for (const char* phase : {"parse", "route", "verify", "write"})
        EXPECT_TRUE(routed["seconds"][phase].is_number());

    const auto checked = json_of({"check", "worn", "--tables", "new/tables"});
    EXPECT_EQ(checked["balance"], routed["balance"]);
    EXPECT_EQ(checked["multicast"]["groups"], 1);
    const auto from_dumps = json_of({"check", "worn", "--lfts", "new/tables/opensm-lfts.dump",
                                     "--mcfdbs", "new/tables/opensm.mcfdbs"});
    EXPECT_THAT(from_dumps["warnings"].dump(), HasSubstr("members are unknown"));
}

TEST_F(Command, ReadsStandardInput) {
    EXPECT_THAT(ibweave({"route", "-"}, scratch.read("fabric.topo")).output,
                HasSubstr("6 switches, 8 cables between them, 8 host ports"));
}

TEST_F(Command, ChecksTheTablesOfVersionOne) {
    const auto checked = json_of({"check", "fabric.topo", "--tables", "."});
    EXPECT_EQ(checked["sound"], true);
    EXPECT_EQ(checked["multicast"]["groups"], 2);
}

TEST_F(Command, CheckFindsWhatAPulledCableBreaks) {
    generate("later", {"mport", "4", "2", "--dead-links", "1"});
    const auto checked = json_of({"check", "later", "--tables", "."}, 1);
    EXPECT_EQ(checked["faults"][0]["kind"], "dead_end");
    EXPECT_TRUE(checked["balance"].is_null());
}

TEST_F(Command, CheckFindsAGroupWithoutMasks) {
    scratch.write("opensm.mcfdbs", "");
    EXPECT_EQ(json_of({"check", "fabric.topo", "--tables", "."}, 1)["faults"][0]["count"],
              8 * 7 + 3);
}

TEST_F(Command, TracesARouteHopByHop) {
    EXPECT_EQ(
        ibweave({"trace", "fabric.topo", "--tables", ".", "node00001", "node00006 HCA-1",
                 "--select-path"})
            .output,
        "from \"node00001 HCA-1\" (0x0200000000100011) to LID 15 (0x000f)\n"
        "  \"L1-00000\" (0x0200000001000000) port 4 -> \"L2-00001\" (0x0200000001000050) port 1\n"
        "  \"L2-00001\" (0x0200000001000050) port 4 -> \"L1-00003\" (0x0200000001000030) port 4\n"
        "  \"L1-00003\" (0x0200000001000030) port 1 -> \"node00006 HCA-1\" (0x0200000000100061)\n"
        "the packet arrives at \"node00006 HCA-1\" (0x0200000000100061)\n");
    scratch.write("opensm-lfts.dump",
                  replaced(scratch.read("opensm-lfts.dump"), "0x000f 001\n", ""));
    EXPECT_THAT(json_of({"trace", "fabric.topo", "--tables", ".", "node00001", "15"}, 1)["outcome"],
                HasSubstr("no entry"));
}

TEST_F(Command, TracesAGroupsTree) {
    EXPECT_EQ(
        json_of({"trace", "fabric.topo", "--tables", ".", "--group", "job-17"})["hops"].size(), 6U);
    EXPECT_THAT(
        json_of({"trace", "fabric.topo", "--tables", ".", "node00004", "0xc001"}, 1)["outcome"],
        HasSubstr("does not reach"));
}

TEST_F(Command, TellsEachSenderItsLid) {
    EXPECT_EQ(
        ibweave({"lids", "fabric.topo", "--tables", ".", "--multicast", "--source", "node00000"})
            .output,
        "0x0200000000100001 \"everyone\" 49154\n0x0200000000100001 \"job-17\" 49153\n");
    EXPECT_EQ(json_of({"lids", "fabric.topo", "--tables", ".", "--multicast"})["lids"].size(), 9U);
    EXPECT_EQ(json_of({"trace", "fabric.topo", "--tables", ".", "--group", "everyone",
                       "node00001"})["lid"],
              0xC003);
    EXPECT_EQ(
        json_of({"check", "fabric.topo", "--tables", ".", "--groups", "groups.json"})["sound"],
        true);
}

TEST_F(Command, ListsTheDestinationLidOfEachPair) {
    EXPECT_EQ(json_of({"lids", "fabric.topo", "--tables", "."})["lids"].size(), 8U * 7);
    EXPECT_THAT(
        ibweave({"lids", "fabric.topo", "--tables", ".", "--source", "node00001"}).output,
        ::testing::StartsWith(
            "0x0200000000100011 0x0200000000100001 2\n0x0200000000100011 0x0200000000100021 7\n"));
}

TEST_F(Command, FitsGroupsIntoSmallTablesOrSaysWhyNot) {
    scratch.write(
        "three.json",
        R"({"groups": [{"members": [1, 3, 5]}, {"members": [2, 8]}, {"members": [1, 3, 5, 7]}]})");
    const Words fit{"route",      "fabric.topo", "--groups", "three.json",
                    "--mft-size", "2",           "--out",    "out"};
    const auto routed = json_of(fit)["multicast"];
    EXPECT_EQ(routed["lids"], 2);
    EXPECT_EQ(routed["merges"], 1);
    EXPECT_EQ(routed["extra_copies"], 3);
    EXPECT_EQ(json_of({"check", "fabric.topo", "--tables", "out"})["multicast"], routed);
    expect_refusal(
        {"route", "fabric.topo", "--groups", "three.json", "--mft-size", "2", "--no-merge"}, 1,
        "merging groups is not allowed");
}

TEST_F(Command, FitsAGroupForEachHostOfAProductionFabric) {
    const auto dump = reference_fabric("real/selene-compute-hdr.topo");
    if (!dump) GTEST_SKIP() << "the reference fabrics are absent";
    ASSERT_EQ(ibweave({"route", *dump, "--out", "out", "--compact"}).status, 0);
    const auto hosts =
        nlohmann::json::parse(scratch.read("out/tables.json"))["path_selection"]["hosts"];
    auto groups = nlohmann::json::array({{{"members", "all"}}});
    for (std::size_t host = 0; host < hosts.size(); ++host) {
        groups.push_back(
            {{"members", {hosts[host]}}, {"senders", {hosts[(host + 1000) % hosts.size()]}}});
    }
    scratch.write("many.json", nlohmann::json{{"groups", groups}}.dump());
    const auto routed = json_of(
        {"route", *dump, "--groups", "many.json", "--mft-size", "1024", "--no-merge"})["multicast"];
    EXPECT_EQ(routed["groups"], 3676);
    EXPECT_LE(routed["lids"], 1024);
}

TEST_F(Command, PreviousKeepsTheLidOfAHostThatWasOff) {
    const std::string before = scratch.read("guid2lid");
    generate("later", {"mport", "4", "2", "--dead-hosts", "3"});
    EXPECT_EQ(json_of({"route", "later", "--previous", ".", "--out", "."})["lids_moved"], 0);
    EXPECT_EQ(scratch.read("guid2lid"), before);
}

TEST_F(Command, ListsSubnetsAndPicksOne) {
    generate("other", {"kary", "3", "2"});
    scratch.write("both", scratch.read("other") + sample("oddities.topo"));
    expect_refusal(
        {"route", "both"}, 1,
        "2 subnets; choose one:\n  --subnet 0x0200000001000000  switches: 6, host ports: 9");
    EXPECT_EQ(json_of({"route", "both", "--subnet", "0xc2"})["switches"], 2);
    expect_refusal({"route", "both", "--subnet", "0x99"}, 2, "no subnet has");
}

TEST_F(Command, RefusesWithTheRightExitCode) {
    scratch.write("cut", scratch.read("fabric.topo").substr(0, 900));
    generate("torus", {"torus", "3,3"});
    generate("large", {"mport", "16", "3"});
    expect_refusal({}, 2, "choose a command");
    expect_refusal({"route"}, 2, "FABRIC is required");
    expect_refusal({"route", "absent"}, 2, "absent: No such file");
    expect_refusal({"route", "cut"}, 2, "cut:");
    expect_refusal({"route", "fabric.topo", "--lmc", "8"}, 2, "0 to 7");
    expect_refusal({"route", "fabric.topo", "--engine", "best"}, 2, "no engine");
    expect_refusal({"route", "fabric.topo", "--threads", "-1"}, 2, "--threads must be");
    expect_refusal({"route", "fabric.topo", "--out", ""}, 2, "empty");
    expect_refusal({"route", "fabric.topo", "--out", "cut"}, 2, "cannot make the directory");
    expect_refusal({"check", "fabric.topo", "--groups", "groups.json"}, 2,
                   "--tables DIR or --lfts FILE");
    expect_refusal({"generate", "mport", "8"}, 2, "mport takes M N");
    expect_refusal({"generate", "fattree", "4,4", "1"}, 2, "one number for each level");
    expect_refusal({"route", "torus", "--engine", "mlid"}, 1, "not an m-port n-tree");
    expect_refusal({"route", "large", "--lmc", "7"}, 1, "LMC 5 would fit");
    EXPECT_THAT(json_of({"route", "cut"}, 2)["error"], HasSubstr("truncated"));
}

TEST_F(Command, ARunThatFailsWhileWritingLeavesTheDirectoryAsItWas) {
    generate("large", {"mport", "8", "3"});
    ASSERT_EQ(ibweave({"route", "fabric.topo", "--out", "out"}).status, 0);
    const std::string before = scratch.read("out/opensm-lfts.dump");
    EXPECT_EQ(run(scratch, {"prlimit", "--fsize=100000", "--core=0", IBWEAVE_COMMAND, "route",
                            "large", "--out", "out"})
                  .status,
              2);
    EXPECT_EQ(scratch.read("out/opensm-lfts.dump"), before);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path() / "out"), {}), 5);
}

TEST_F(Command, RunsAtOnceIntoOneDirectoryAreNeverSeenMixed) {
    const Outcome outcome = shell(R"(
        again() { for i in {1..30}; do "$0" "$@" >/dev/null || echo "$1 failed"; done; }
        "$0" route fabric.topo --out out >/dev/null
        again route fabric.topo --out out --lmc 2 --renumber &
        again route fabric.topo --out out --groups groups.json &
        again check fabric.topo --tables out --no-compare &
        wait
        ls -A out | wc -l)");
    EXPECT_EQ(outcome.output, "5\n") << outcome.errors;
}

TEST_F(Command, AScriptMayHoldItsOwnLockOnTheDirectory) {
    const Outcome outcome = shell(R"(flock . "$0" route fabric.topo --previous . --out .)");
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
}

TEST_F(Command, DescriptionsStayText) {
    scratch.write("odd", replaced(scratch.read("fabric.topo"), "L1-", "\x1b]\xff'\\"));
    EXPECT_THAT(json_of({"route", "odd", "--out", "out"})["balance"]["busiest_link"].dump(),
                HasSubstr("\\u001b"));
    EXPECT_THAT(ibweave({"trace", "odd", "--tables", "out", "1", "8"}).output,
                AllOf(HasSubstr("\\x1b]\\xff"), Not(HasSubstr("\x1b"))));
    EXPECT_THAT(scratch.read("out/opensm-lfts.dump"), Not(HasSubstr("\x1b")));
}

TEST_F(Command, WarnsOfAThrottledLinkAndKeepsRoutesOffIt) {
    const auto dump = reference_fabric("cases/ft-throttled-link.topo");
    if (!dump) GTEST_SKIP() << "the reference fabrics are absent";
    EXPECT_THAT(
        ibweave({"route", *dump}).output,
        HasSubstr("runs at 1xSDR, below the links around it; it carries 0 routes one way and 0"));
}

TEST_P(ProductionDump, IsRoutedSoundlyAndAsEvenlyAsByAnyStockEngine) {
    const auto dump = reference_fabric(GetParam().file);
    if (!dump) GTEST_SKIP() << "the reference fabrics are absent";
    const auto routed = json_of({"route", *dump, "--ignore-speeds", "--out", "out", "--compact"});
    EXPECT_EQ(routed["engine"], "tree");
    EXPECT_EQ(routed["switches"], GetParam().switches);
    EXPECT_EQ(routed["host_ports"], GetParam().host_ports);
    EXPECT_EQ(routed["lids_moved"], 0);
    EXPECT_LE(routed["balance"]["max_routes_per_link"], GetParam().stock_routes);
    EXPECT_EQ(json_of({"check", *dump, "--tables", "out"})["sound"], true);
}

INSTANTIATE_TEST_SUITE_P(
    Real, ProductionDump,
    ::testing::Values(Production{"real/selene-compute-hdr.topo", 666, 3675, 11010},
                      Production{"real/sat11-hdr-putty-log.topo", 400, 2328, 3487},
                      Production{"real/topograph-example.topo", 40, 542, 925},
                      Production{"real/loginoff-cluster.topo", 8, 145, 472},
                      Production{"real/psmn-x5.topo", 11, 89, 170}),
    [](const auto& test) { return std::to_string(test.param.host_ports) + "Hosts"; });

}  // namespace ibweave::testing
