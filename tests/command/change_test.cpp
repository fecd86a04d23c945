// route --previous, replay and whatif.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "command/fixture.hpp"
#include "harness/reference_fabrics.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {

namespace {

class Change : public Command {
protected:
    nlohmann::json replay(const std::string& events, Words options = {}, int status = 0) const {
        scratch.write("events", events);
        options.insert(options.begin(),
                       {"replay", "fabric.topo", "--groups", "groups.json", "--events", "events"});
        return json_of(options, status);
    }
};

}  // namespace

TEST_F(Change, PreviousTablesAreRepairedUnlessARebalanceIsAskedFor) {
    generate("whole", {"mport", "8", "3"});
    generate("worn", {"mport", "8", "3", "--dead-links", "1"});
    scratch.write("some.json", R"({"groups": [{"members": "all", "spare": true}]})");
    const auto route = [&](const char* fabric, Words options) {
        options.insert(options.begin(), {"route", fabric, "--groups", "some.json"});
        return json_of(options);
    };
    EXPECT_FALSE(route("whole", {"--out", "first"}).contains("change"));
    const auto repair = route("worn", {"--previous", "first", "--out", "second"})["change"];
    const auto afresh = route("worn", {"--previous", "first", "--rebalance"})["change"];
    EXPECT_TRUE(repair["repaired"] == true && afresh["repaired"] == false);
    EXPECT_LT(2 * repair["entries"].get<int>(), afresh["entries"].get<int>());
    EXPECT_EQ(json_of({"check", "worn", "--tables", "second"})["sound"], true);
    route("whole", {"--previous", "second", "--out", "second"});
    for (const std::string name : {"/opensm-lfts.dump", "/guid2lid", "/opensm.mcfdbs"})
        EXPECT_TRUE(scratch.read("second" + name) == scratch.read("first" + name)) << name;
    EXPECT_EQ(
        json_of({"lids", "whole", "--tables", "first", "--multicast", "--spare"})["lids"][0]["lid"],
        0xC002);
    EXPECT_EQ(json_of({"trace", "whole", "--tables", "first", "--group", "groups[0]"})["lid"],
              0xC001);
}

TEST_F(Change, ADamagedStateCostsOnlyAFreshRouting) {
    scratch.write("ibweave.state", scratch.read("ibweave.state").substr(0, 900));
    const auto report = json_of({"route", "fabric.topo", "--previous", "."});
    EXPECT_THAT(report["warnings"][0].get<std::string>(),
                HasSubstr("routing afresh: ./ibweave.state"));
    EXPECT_EQ(report["lids_kept"], 14);
}

TEST_F(Change, TheSampleStateOfVersionOneChangesNothing) {
    const auto change = json_of({"route", "fabric.topo", "--engine", "mlid", "--groups",
                                 "groups.json", "--previous", "."})["change"];
    EXPECT_EQ(change["entries"], 0);
    EXPECT_EQ(change["multicast_masks"], 0);
}

TEST_F(Change, TablesStaySoundWhileAMemberIsSwitchedOff) {
    replay("host down node00007\n", {"--out", "steps"});
    EXPECT_EQ(json_of({"check", "steps/step-2/fabric.topo", "--tables", "steps/step-1"})["sound"],
              true);
}

TEST_F(Change, ReplayPlaysEachKindOfEvent) {
    const auto steps = replay(sample("version-1/events.txt"), {"--out", "steps"})["steps"];
    std::vector<std::string> kinds;
    for (const auto& step : steps) {
        for (const auto& difference : step["differences"]) kinds.push_back(difference["kind"]);
        const std::string directory = "steps/step-" + step["step"].dump();
        EXPECT_EQ(json_of({"check", directory + "/fabric.topo", "--tables", directory})["sound"],
                  true);
    }
    EXPECT_THAT(kinds, ElementsAre("cable_down", "cable_up", "cable_rate", "host_down",
                                   "switch_down", "host_up", "switch_up"));
    ASSERT_EQ(steps.size(), 9U);
    EXPECT_GT(steps[6]["change"]["multicast_masks"], 0);
    EXPECT_EQ(steps[6]["change"]["entries"], 0);
    EXPECT_EQ(steps[8]["change"]["repaired"], false);
}

TEST_F(Change, ASplitNamesWhoIsCutOffFromTheManager) {
    const std::string split = "link down L1-00000 3\nand link down L1-00000 4\n";
    const auto cut_off = replay(split)["steps"][1]["cut_off"];
    ASSERT_EQ(cut_off.size(), 2U);
    EXPECT_EQ(cut_off[1]["description"], "node00001 HCA-1");
    EXPECT_EQ(
        replay(split, {"--manager", "node00001", "--fail-on", "cut-off"}, 1)["steps"][1]["cut_off"]
            .size(),
        6U);
    EXPECT_EQ(replay("switch down L1-00000\n")["steps"][1]["cut_off"], cut_off);
}

TEST_F(Change, ASoakCanBeReplayedFromItsOwnEvents) {
    generate("fabric.topo", {"mport", "4", "3"});
    scratch.write("groups.json", R"({"groups": [{"name": "a \"b\"", "members": "all"}]})");
    const auto soak = json_of(
        {"replay", "fabric.topo", "--groups", "groups.json", "--soak", "150", "--seed", "5"});
    std::string events;
    for (std::size_t step = 1; step < soak["steps"].size(); ++step)
        events +=
            fmt::format("{}\n", fmt::join(soak["steps"][step]["events"].get<Words>(), "\nand "));
    EXPECT_EQ(soak["steps"].size(), 152U);
    EXPECT_TRUE(replay(events) == soak);
}

TEST_F(Change, ABadEventGetsItsLineAndNothingIsPlayed) {
    for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
             {"cable down L1-00000 3", "expected link, switch"},
             {"link down L1-00000", "the line ends where a port number"},
             {"link down L1-00000 9", "the port"},
             {"link rate L1-00000 3 fast", "\"fast\" is not a rate"},
             {"host down node00001 HCA-1", "\"HCA-1\" is left over"},
             {"host down \"node00001", "a quotation mark is not closed"},
             {"switch down node00001", "\"node00001\" is not a switch"},
             {"join nothing node00001", "--groups has no group"},
             {"and rebalance", "no event comes before"},
             {"version 2", "the version"}}) {
        scratch.write("events", "# first\n" + line + "\n");
        expect_refusal({"replay", "fabric.topo", "--events", "events"}, 2, "events:2: " + cause);
    }
}

TEST_F(Change, AnEventMayNameAHostInAnyLetters) {
    scratch.write("names", "0x0200000000100010 \"\xC2\xB5-node HCA-1\"\n");
    scratch.write("groups.json", R"({"groups": []})");
    const auto steps = replay("host down \xC2\xB5-node\n", {"--node-name-map", "names"})["steps"];
    EXPECT_EQ(steps[1]["differences"][0]["kind"], "host_down");
}

TEST_F(Change, ReplayReadsEachFileOnceSoPipesWillDo) {
    generate("later", {"mport", "4", "2", "--dead-links", "1"});
    const Outcome outcome = shell(
        "$0 replay fabric.topo <(cat later) --node-name-map <(echo 0x0200000000100010 login)");
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_THAT(outcome.output, AllOf(HasSubstr("cable down"), Not(HasSubstr("renamed"))));
}

TEST_F(Change, ASeriesOfDumpsLeavesOtherHostsEntriesAlone) {
    Words command{"replay"};
    for (const char* name : {"base", "leaf-down", "base", "host-down", "base"}) {
        const auto file = reference_fabric(fmt::format("cases/ft-{}.topo", name));
        if (!file) GTEST_SKIP() << "the reference fabrics are absent";
        command.push_back(*file);
    }
    const auto steps = json_of(command)["steps"];
    ASSERT_EQ(steps.size(), 5U);
    for (std::size_t step = 1; step < steps.size(); ++step) {
        EXPECT_EQ(steps[step]["differences"].size(), 1U);
        EXPECT_EQ(steps[step]["change"]["rerouted_entries"], 0);
    }
}

TEST_F(Change, TheEmulatorSaysWhatItAssumesAndRefusesWhatRouteDoes) {
    EXPECT_THAT(
        replay("switch down L1-00000\n", {"--manager", "node00001"})["steps"][1]["warnings"][0]
            .get<std::string>(),
        HasSubstr("a standby"));
    expect_refusal({"replay", "fabric.topo", "--engine", "dor"}, 1, "no torus");
    generate("torus", {"torus", "5,5"});
    json_of({"route", "torus", "--lanes", "4", "--out", "out"});
    EXPECT_EQ(json_of({"whatif", "torus", "--previous", "out", "--switch",
                       "S-1-1"})["before"]["change"]["entries"],
              0);
}

TEST_F(Change, AGridFirstSeenBrokenGetsDimensionOrderOnceWhole) {
    generate("worn", {"hypercube", "7", "--dead-links", "1"});
    generate("whole", {"hypercube", "7"});
    const auto steps = json_of({"replay", "worn", "whole"})["steps"];
    EXPECT_THAT(steps[1]["warnings"], IsEmpty());
    EXPECT_EQ(steps[1]["change"]["blanked_entries"], 0);
    EXPECT_EQ(steps[1]["balance"]["max_routes_per_link"], 64);
    scratch.write("spare.json", R"({"groups": [{"members": "all", "spare": true}]})");
    EXPECT_THAT(
        json_of({"route", "whole", "--groups", "spare.json"})["warnings"][0].get<std::string>(),
        HasSubstr("the same cables"));
}

TEST_F(Change, RouteReplayAndWhatifShowTheSameStagesAndRouteWritesThem) {
    generate("whole", {"torus", "6,6"});
    generate("worn", {"torus", "6,6", "--dead-links", "2"});
    json_of({"route", "whole", "--out", "before", "--lfts-file", "first"});
    const auto change = json_of({"route", "worn", "--previous", "before", "--out", "after",
                                 "--stages", "--lfts-file", "last"})["change"];
    const auto replayed = json_of({"replay", "whole", "worn"})["steps"][1]["change"];
    EXPECT_EQ(change["stages"], replayed["stages"]);
    EXPECT_EQ(change["mix"], "unsafe");
    EXPECT_EQ(replayed["mix"], "safe");
    EXPECT_EQ(replayed["mix_at_once"], "unsafe");

    const std::size_t count = change["stages"].size();
    ASSERT_GT(count, 1U);
    EXPECT_THAT(ibweave({"check", "worn", "--lfts", "after/stage-1.lfts"}).errors, IsEmpty());
    std::string last = scratch.read("first");
    for (std::size_t stage = 1; stage <= count; ++stage) {
        const std::string next =
            scratch.read(stage < count ? fmt::format("after/stage-{}.lfts", stage) : "last");
        EXPECT_EQ(count_differing_lines(last, next), change["stages"][stage - 1]["entries"]);
        last = next;
    }
    json_of({"route", "worn", "--previous", "after", "--out", "after"});
    EXPECT_FALSE(std::filesystem::exists(scratch.path() / "after/stage-1.lfts"));

    scratch.write("events", "link down S-0-0 2\n");
    EXPECT_EQ(json_of({"whatif", "whole", "--cable", "S-0-0:2"})["after"]["change"],
              json_of({"replay", "whole", "--events", "events"})["steps"][1]["change"]);
}

TEST_F(Change, WhatifRanksEverySingleFailureAndAgreesWithItself) {
    const auto ranking = json_of({"whatif", "fabric.topo"})["failures"];
    ASSERT_EQ(ranking.size(), 6U + 8);
    for (std::size_t place = 0; place < ranking.size(); ++place)
        EXPECT_EQ(ranking[place]["cut_off"].size(), place < 4 ? 2U : 0U);
    const auto named = json_of({"whatif", "fabric.topo", "--cable", "L1-00000:3"})["after"];
    const auto same = std::ranges::find_if(ranking, [&](const auto& failure) {
        return failure["part"] ==
               "cable " + named["differences"][0]["part"].template get<std::string>();
    });
    ASSERT_NE(same, ranking.end());
    EXPECT_EQ((*same)["change"], named["change"]);
    EXPECT_THAT(ibweave({"whatif", "fabric.topo", "--top", "3"}).output,
                HasSubstr("worst 3 of 10"));
    expect_refusal({"whatif", "fabric.topo", "--cable", "L1-00000"}, 2, "SWITCH:PORT");
}

TEST_F(Change, TheShardsOfWhatifMergeIntoItsRanking) {
    for (const std::string shard : {"0", "1", "2"})
        EXPECT_EQ(
            ibweave({"whatif", "fabric.topo", "--shard", shard + "/3", "--out", shard}).status, 0);
    EXPECT_EQ(json_of({"merge", "2", "0", "1", "0"}), json_of({"whatif", "fabric.topo"}));
    EXPECT_EQ(ibweave({"merge", "0", "1", "2", "--top", "3"}).output,
              ibweave({"whatif", "fabric.topo", "--top", "3"}).output);
    expect_refusal({"merge", "0", "1"}, 2, "4 of the 14 failures");
    ibweave({"whatif", "fabric.topo", "--lmc", "1", "--shard", "2/3", "--out", "other"});
    expect_refusal({"merge", "0", "1", "other"}, 2, "another ranking");
    ibweave({"whatif", "fabric.topo", "--fail-on", "cut-off", "--shard", "0/3", "--out", "gated"});
    EXPECT_EQ(ibweave({"merge", "gated", "1", "2"}).status, 1);
    expect_refusal({"merge", "0", "shard.json"}, 2, "cannot be merged");

    const auto stored = json_of({"merge", IBWEAVE_SAMPLES "/whatif-1/shard.json"});
    EXPECT_EQ(stored["tried"], 5);
    EXPECT_EQ(stored["failures"][0]["cut_off"].size(), 2U);
}

TEST_F(Change, TheStateStandsInForALargeDumpOnlyUntilThatIsEdited) {
    generate("large", {"mport", "14", "3"});
    json_of({"route", "large", "--out", "out"});
    const Words check{"check", "large", "--tables", "out", "--no-compare"};
    const auto stamped = json_of(check);
    ASSERT_TRUE(std::filesystem::remove(scratch.path() / "out/.ibweave.stamps"));
    EXPECT_EQ(json_of(check), stamped);

    json_of({"route", "large", "--out", "out"});
    const std::filesystem::path dump = scratch.path() / "out/opensm-lfts.dump";
    const auto written = std::filesystem::last_write_time(dump);
    std::string text = scratch.read("out/opensm-lfts.dump");
    scratch.write("out/opensm-lfts.dump", text.replace(text.rfind("\n0x0001 ") + 8, 3, "000"));
    std::filesystem::last_write_time(dump, written);
    EXPECT_EQ(ibweave(check).status, 1);
}

TEST_F(Change, AnEngineThatNewCablesMakeUnsuitedHandsOverOnlyInARepair) {
    generate("whole.topo", {"mport", "4", "2"});
    generate("doubled.topo", {"fattree", "2,4", "1,2", "1,2"});
    json_of({"route", "whole.topo", "--engine", "mlid", "--out", "before"});
    expect_refusal({"route", "doubled.topo", "--engine", "mlid"}, 1, "not an m-port n-tree");
    const auto repair =
        json_of({"route", "doubled.topo", "--engine", "mlid", "--previous", "before"});
    EXPECT_EQ(repair["engine"], "tree");
    EXPECT_EQ(repair["lids_moved"], 0);
}

}  // namespace ibweave::testing
