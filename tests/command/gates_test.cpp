// The audit as a source of tickets, and as a gate in a script.

#include <regex>

#include "command/fixture.hpp"
#include "control/cache_files.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {

namespace {

class Gates : public Command {
protected:
    void SetUp() override {
        generate("whole.topo", {"mport", "8", "2"});
        generate("worn.topo", {"mport", "8", "2", "--dead-links", "2"});
    }

    int status_of(const Words& arguments) const { return ibweave(arguments).status; }
};

TEST_F(Gates, CheckAuditsTheCablingAloneAndFailsOnlyIfAskedTo) {
    const auto audit = json_of({"check", "worn.topo"});
    EXPECT_TRUE(audit["sound"].is_null());
    EXPECT_EQ(audit["cabling"].back()["kind"], "missing_cable");
    for (const auto& [what, status] :
         {std::pair{"cabling", 1}, {"loopback,missing_cable", 1}, {"slow_link", 0}}) {
        EXPECT_EQ(status_of({"check", "worn.topo", "--fail-on", what}), status) << what;
        EXPECT_EQ(status_of({"check", "whole.topo", "--fail-on", what}), 0);
    }
}

TEST_F(Gates, APlanMayBeWrittenOrBeAnEarlierDump) {
    ASSERT_EQ(status_of({"check", "whole.topo", "--write-plan", "plan.ndt"}), 0);
    scratch.write("worn.topo", replaced(scratch.read("worn.topo"), "L2-", "=L2-"));
    ASSERT_EQ(status_of({"check", "worn.topo", "--csv", "flaws.csv"}), 0);
    EXPECT_EQ(occurrences(scratch.read("flaws.csv"), ",\"'=L2-"), 2U);
    generate("worn.topo", {"mport", "8", "2", "--dead-links", "7"});
    for (const char* plan : {"plan.ndt", "whole.topo"}) {
        EXPECT_EQ(status_of({"check", "worn.topo", "--plan", plan, "--csv", "flaws.csv"}), 0);
        EXPECT_EQ(occurrences(scratch.read("flaws.csv"), "\nplanned_but_absent,"), 7U);
        EXPECT_EQ(status_of({"check", "whole.topo", "--plan", plan, "--fail-on", "cabling"}), 0);
    }
    expect_refusal({"check", "worn.topo", "--plan", "plan.ndt", "--csv", "plan.ndt"}, 2,
                   "would replace");
}

TEST_F(Gates, FaultsBetweenHostsAreCountedApart) {
    ASSERT_EQ(status_of({"route", "whole.topo", "--out", "old"}), 0);
    const auto worn = json_of({"check", "worn.topo", "--tables", "old"}, 1);
    EXPECT_EQ(worn["hosts_affected"], true);
    EXPECT_GT(worn["faults"][0]["between_hosts"], 0);
    EXPECT_LT(worn["faults"][0]["between_hosts"], worn["faults"][0]["count"]);
    EXPECT_GE(worn["faults"][0]["switches"].size(), 3U);

    const std::regex to_a_spine(R"(0x\w+ (?!000)\d+ #[^\n]*'L2-00001'\n)");
    scratch.write("gaps", std::regex_replace(scratch.read("old/opensm-lfts.dump"), to_a_spine, ""));
    const auto gaps = json_of({"check", "whole.topo", "--lfts", "gaps"}, 1);
    EXPECT_EQ(gaps["hosts_affected"], false);
    EXPECT_EQ(gaps["faults"][0]["switches"].size(), 11U);
    EXPECT_THAT(ibweave({"check", "whole.topo", "--lfts", "gaps"}).output,
                HasSubstr("traffic between hosts is sound"));
}

TEST_F(Gates, DirectoriesOfOpenSmAndIbdiagnetAreRead) {
    ASSERT_EQ(shell("$0 route whole.topo --out own && mkdir cache diag && "
                    "cp own/{guid2lid,ibweave.state} cache && cp whole.topo "
                    "diag/ibdiagnet2.ibnetdiscover && "
                    "cp own/opensm-lfts.dump diag")
                  .status,
              0);
    EXPECT_THAT(ibweave({"check", "diag", "--tables", "cache"}).errors, HasSubstr("not in charge"));
    expect_refusal({"check", "diag", "--csv", "diag/ibdiagnet2.ibnetdiscover"}, 2, "would replace");
    const auto expected = json_of({"check", "whole.topo", "--tables", "own"})["balance"];
    for (const char* directory : {"cache", "diag"})
        EXPECT_EQ(json_of({"check", "diag", "--tables", directory})["balance"], expected);
    EXPECT_EQ(
        json_of({"trace", "whole.topo", "--tables", "cache", "fe80::200:0:10:1", "2-00003"})["hops"]
            .back()["to"]["description"],
        "L2-00003");
}

TEST_F(Gates, OfASharedCacheTheMastersTablesAreRead) {
    ASSERT_EQ(
        shell("$0 route whole.topo --out own && $0 route whole.topo --engine plain --out old && "
              "mkdir cache && cp own/guid2lid old/ibweave.state cache && "
              "cp own/ibweave.state cache/" +
              cache_file_name("state", Guid{2}))
            .status,
        0);
    StatusFile standby(scratch.path() / "cache");
    StatusFile master(scratch.path() / "cache");
    standby.write({.state = Status::State::Standby, .writer = "plugin"}, Guid{1});
    master.write({.state = Status::State::InCharge, .writer = "plugin"}, Guid{2});
    const auto balance_in = [&](const char* directory) {
        return json_of({"check", "whole.topo", "--tables", directory})["balance"];
    };
    ASSERT_NE(balance_in("own"), balance_in("old"));
    EXPECT_EQ(balance_in("cache"), balance_in("own"));
}

TEST_F(Gates, ReplayFailsOnLostHostsSlowerLinksAndCabling) {
    for (const auto& [event, gate] : {std::pair{"host down node0000[0-3]", "lost-hosts"},
                                      {"link rate L1-00000 5 1xSDR", "slower-links"},
                                      {"link down L1-00000 5", "cabling"}}) {
        scratch.write("events", event);
        for (const std::string_view other : {"lost-hosts", "slower-links", "cabling"})
            EXPECT_EQ(status_of({"replay", "whole.topo", "--events", "events", "--fail-on",
                                 std::string(other)}),
                      other == gate ? 1 : 0)
                << event << other;
    }
}

TEST_F(Gates, WhatifRanksHarmlessFailuresApartAndCountsTheSitesRoutes) {
    ASSERT_EQ(status_of({"route", "whole.topo", "--out", "old"}), 0);
    const Outcome ranking = ibweave({"whatif", "whole.topo", "--top", "6", "--fail-on", "cut-off"});
    EXPECT_EQ(ranking.status, 1);
    EXPECT_THAT(ranking.output, AllOf(HasSubstr("6 of 8 single failures that cut hosts off"),
                                      HasSubstr("6 of 36 single failures that cut nobody off"),
                                      HasSubstr(" cable ")));
    const auto routes =
        json_of({"whatif", "whole.topo", "--lfts", "old/opensm-lfts.dump", "--fail-on", "cut-off",
                 "--switch", "L2-00000", "--cable", "L1-00000:6"})["site_routes"];
    EXPECT_EQ(routes[0]["routes"], 32 * 28 / 4);
    EXPECT_EQ(routes[1]["routes"], 2 * 28);
}

}  // namespace

}  // namespace ibweave::testing
