#include <fmt/format.h>

#include "command/fixture.hpp"
#include "harness/fabrics.hpp"
#include "harness/reference_fabrics.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {

namespace {

using Audits = Command;

std::string dialect_path(const std::string& name) {
    return IBWEAVE_SAMPLES "/dialects/" + name;
}

TEST_F(Audits, StockTablesStandBesideOurs) {
    const Words words{"check",    dialect_path("iblinkinfo.txt"),
                      "--lfts",   dialect_path("opensm.fdbs"),
                      "--mcfdbs", dialect_path("dump_fts-M.txt")};
    const int status = ibweave(words).status;
    const auto audit = json_of(words, status);
    EXPECT_EQ(audit["sound"], status == 0);
    EXPECT_EQ(audit["ibweave"]["sound"], true);
    EXPECT_EQ(audit["ibweave"]["balance"],
              json_of({"route", dialect_path("iblinkinfo.txt")})["balance"]);
    EXPECT_EQ(audit["ibweave"]["multicast"]["groups"], 1);
    EXPECT_THAT(ibweave(words).output,
                AllOf(::testing::StartsWith("Verdict"), HasSubstr("Routes on the busiest link")));
}

TEST_F(Audits, FiguresByRateLeadAndShowWhatASlowSpineCosts) {
    // Two leaves with two hosts each, under one spine at 100 Gb/s and one at 2.
    Inventory parts = bare_switches(4);
    for (const SwitchIndex leaf : {0, 1}) {
        add_cable(parts, leaf, 2);
        add_cable(parts, leaf, 3, {1, Speed::Sdr});
        for (int host = 0; host < 2; ++host) add_endpoint(parts, leaf);
    }
    const Fabric fabric(parts);
    scratch.write("slow.topo", dump_of(fabric));
    ASSERT_EQ(ibweave({"route", "slow.topo", "--ignore-speeds", "--out", "blind"}).status, 0);

    const auto audit = json_of({"check", "slow.topo", "--tables", "blind"});
    const auto& theirs = audit["balance"];
    const auto& ours = audit["ibweave"]["balance"];
    EXPECT_EQ(theirs["median_gigabits"], 100);
    EXPECT_EQ(theirs["max_routes_per_link"], 2);
    EXPECT_EQ(ours["max_routes_per_link"], 4);
    EXPECT_EQ(theirs["max_load_per_link"], 100);
    EXPECT_EQ(ours["max_load_per_link"], 4);
    EXPECT_EQ(theirs["shift_worst_load"], 50);
    EXPECT_EQ(ours["shift_worst_load"], 2);
    EXPECT_GT(theirs["random_bandwidth"], ours["random_bandwidth"]);
    EXPECT_LT(theirs["weighted_bandwidth"], ours["weighted_bandwidth"]);

    const std::string text = ibweave({"check", "slow.topo", "--tables", "blind"}).output;
    EXPECT_LT(text.find("one of 100 Gb/s with 100 routes"), text.find("at most 2 routes"));
    EXPECT_LT(text.find("Load on the busiest link"), text.find("Routes on the busiest link"));
    EXPECT_THAT(ibweave({"check", "slow.topo", "--tables", "blind", "--ignore-speeds"}).output,
                Not(HasSubstr("y rate")));
    ASSERT_EQ(ibweave({"report", "slow.topo", "--tables", "blind", "--out", "page"}).status, 0);
    EXPECT_THAT(scratch.read("page"),
                AllOf(HasSubstr(R"(["Load on the busiest link, by rate","100","4"])"),
                      HasSubstr(R"("loads":[2,2,100,100,2,2,100,100])")));
}

TEST_F(Audits, FaultsComeFirstAndTheCablingLast) {
    generate("whole.topo", {"mport", "8", "2"});
    generate("worn.topo", {"mport", "8", "2", "--dead-links", "1"});
    ASSERT_EQ(ibweave({"route", "whole.topo", "--out", "old"}).status, 0);
    const std::string text = ibweave({"check", "worn.topo", "--tables", "old"}).output;
    EXPECT_LT(text.find("dead end"), text.find("Compared"));
    EXPECT_THAT(text.substr(text.find("Compared")), HasSubstr("3 of the usual 4 uplinks"));
    const auto audit = json_of({"check", "worn.topo", "--tables", "old", "--no-compare"}, 1);
    EXPECT_TRUE(audit["ibweave"].is_null());
    EXPECT_EQ(audit["cabling"][0]["kind"], "short_of_uplinks");
}

TEST_F(Audits, HostRoutesAreMeasuredThoughASwitchIsNotReached) {
    const auto own_lid =
        json_of({"trace", "fabric.topo", "--tables", ".", "node00000", "L2-00000"})["lid"]
            .get<unsigned>();
    scratch.write("gaps", replaced(scratch.read("opensm-lfts.dump"),
                                   fmt::format("{:#06x} 000", own_lid), "# none"));
    const auto audit = json_of({"check", "fabric.topo", "--lfts", "gaps"}, 1);
    EXPECT_EQ(audit["faults"][0]["kind"], "dead_end");
    EXPECT_EQ(audit["balance"], json_of({"check", "fabric.topo", "--tables", "."})["balance"]);
}

TEST_F(Audits, ProductionTables) {
    const auto real = reference_fabric("real");
    if (!real) GTEST_SKIP() << "the production dumps are absent";
    const auto audit =
        json_of({"check", *real / "avakas.ports", "--lfts", *real / "avakas.ibroute"});
    EXPECT_EQ(audit["balance"]["max_routes_per_link"], 332);
    EXPECT_LT(audit["ibweave"]["balance"]["max_routes_per_link"], 332);
    expect_refusal(
        {"check", *real / "plafrim2.ports", "--lfts", *real / "plafrim2-truncated.ibroute"}, 2,
        "switch LID 60");
}

TEST_F(Audits, NameMapsAndHostListsNamePorts) {
    scratch.write("names", "0x0200000000100000 \"login\"\n");
    scratch.write(
        "job.json",
        R"({"groups": [{"name": "job", "members": ["login", "node[00001-00002,00007]"]}]})");
    ASSERT_EQ(ibweave({"route", "fabric.topo", "--node-name-map", "names", "--groups", "job.json",
                       "--out", "out"})
                  .status,
              0);
    EXPECT_EQ(nlohmann::json::parse(scratch.read("out/tables.json"))["groups"][0]["members"].size(),
              4);
    expect_refusal({"route", "fabric.topo", "--groups", "job.json"}, 2, "login");
}

TEST_F(Audits, DiscoverSaysWhatToDoWithoutTheAdapter) {
    expect_refusal({"discover", "-C", "no-such-adapter"}, 1, "ibstat lists them");
}

TEST_F(Audits, BashCompletesCommandsAndOptions) {
    const char* completion = IBWEAVE_PROJECT "/tools/completion.bash";
    const auto complete = [&](const std::string& words) {
        const std::string line = "source \"$1\"; COMP_WORDS=(ibweave " + words +
                                 "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _ibweave \"$0\" '' "
                                 "\"${COMP_WORDS[-2]}\"; echo ${COMPREPLY[@]}";
        return run(scratch, {"bash", "-c", line, IBWEAVE_COMMAND, completion}).output;
    };
    EXPECT_EQ(complete("rep"), "report replay reproduce\n");
    EXPECT_EQ(complete("check fabric.topo --no"), "--no-compare --node-name-map\n");
    EXPECT_EQ(complete("generate d"), "director dragonfly dragonfly+\n");
    EXPECT_EQ(complete("--v"), "--version\n");
    EXPECT_EQ(complete("route fabric.topo --v"), "--vls\n");
    EXPECT_EQ(complete("route fabric.topo --la"), "--lanes\n");
    EXPECT_EQ(complete("route --engine ''"), "auto dor general tree mlid plain\n");
}

TEST_F(Audits, HelpGroupsTheCommandsAndATypoGetsTheNearest) {
    EXPECT_THAT(run_ibweave(scratch, {"--help"}).output,
                AllOf(HasSubstr("Operating a subnet:\n  discover"),
                      HasSubstr("Routing offline:\n  route"), HasSubstr("Research:\n  simulate")));
    expect_refusal({"chekc", "fabric.topo"}, 2, "did you mean check?");
    expect_refusal({"what-if"}, 2, "did you mean whatif?");
    expect_refusal({"fabric.topo"}, 2, "there is no command \"fabric.topo\"; see --help");
}

TEST_F(Audits, OutputsReplaceOnlyRegularFiles) {
    ASSERT_EQ(run(scratch, {"mkfifo", "pipe"}).status, 0);
    expect_refusal({"report", "fabric.topo", "--out", "pipe"}, 2, "not a regular file");
    EXPECT_TRUE(is_fifo(scratch.path() / "pipe"));
    expect_refusal({"report", "fabric.topo", "--out", "./fabric.topo"}, 2,
                   "would replace the input");
    scratch.write("page", "");
    std::filesystem::create_symlink("page", scratch.path() / "link");
    EXPECT_TRUE(json_of({"report", "fabric.topo", "--out", "link"})["sound"].is_null());
    EXPECT_THAT(scratch.read("page"), HasSubstr("<html"));
}

TEST_F(Audits, InputsThatSayNothingAreNamed) {
    const std::string masks = sample("dialects/dump_fts-M.txt");
    scratch.write("empty", "");
    scratch.write("cut", masks.substr(0, masks.find("Multicast mlids", masks.find("\n0xc001"))));
    for (const auto& [file, words] :
         {std::pair{"empty", "the MFTs are empty"}, std::pair{"cut", "cut short"}})
        EXPECT_THAT(ibweave({"check", dialect_path("iblinkinfo.txt"), "--lfts",
                             dialect_path("dump_fts.txt"), "--mcfdbs", file})
                        .output,
                    HasSubstr(words));
    scratch.write("roots", "0x1234\n");
    EXPECT_THAT(ibweave({"route", "fabric.topo", "--root-guids", "roots"}).errors,
                HasSubstr("list of roots is ignored"));
}

TEST_F(Audits, AScheduleForAnotherGridIsRefused) {
    generate("line.topo", {"mesh", "5"});
    expect_refusal(
        {"schedule", "line.topo", "--check", IBWEAVE_SAMPLES "/version-1-torus/schedule.json"}, 2,
        "another grid");
}

TEST_F(Audits, AFullDiskOrAClosedPipeIsAnError) {
    for (const char* line : {"$0 generate mport 16 3 >/dev/full", "$0 generate mport 16 3 | true",
                             "$0 route fabric.topo --json >/dev/full"}) {
        const Outcome outcome = shell(line);
        EXPECT_EQ(outcome.status, 2) << line;
        EXPECT_THAT(outcome.errors, HasSubstr("cannot write")) << line;
    }
}

}  // namespace

}  // namespace ibweave::testing
