#include "command/fixture.hpp"
#include "harness/bliss.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {
namespace {

class Theses : public Command {
protected:
    void SetUp() override { scratch.write("all.json", R"({"groups": [{"members": "all"}]})"); }
};

TEST_F(Theses, AScheduleIsWrittenCheckedAndSimulated) {
    generate("torus", {"torus", "6,6", "--scramble"});
    const auto made = json_of({"schedule", "torus", "--groups", "all.json", "--partition", "III",
                               "--dilation", "3", "--out", "sends.json", "--simulate"});
    EXPECT_EQ(made["sends"], 36 * 35);
    EXPECT_EQ(json_of({"schedule", "torus", "--check", "sends.json", "--simulate"})["cycles"],
              made["cycles"]);
    auto spoilt = nlohmann::json::parse(scratch.read("sends.json"));
    EXPECT_EQ(spoilt["version"], 2);
    EXPECT_EQ(spoilt["grid"], "6x6 torus");
    spoilt["multicasts"][3]["sends"].erase(34);
    scratch.write("spoilt.json", spoilt.dump());
    expect_refusal({"schedule", "torus", "--check", "spoilt.json"}, 1, "is never reached");
}

TEST_F(Theses, AScheduleOfVersionOneIsRead) {
    scratch.write("torus", sample("version-1-torus/fabric.topo"));
    scratch.write("sends.json", sample("version-1-torus/schedule.json"));
    EXPECT_EQ(json_of({"schedule", "torus", "--check", "sends.json"})["multicasts"], 2);
}

TEST_F(Theses, AScheduleOfVersionTwoIsRead) {
    scratch.write("tree", sample("version-1/fabric.topo"));
    scratch.write("sends.json", sample("schedule-2/schedule.json"));
    EXPECT_EQ(json_of({"schedule", "tree", "--check", "sends.json"})["multicasts"], 2);
}

TEST_F(Theses, TheDefaultScheduleIsNeverSlowerThanNoPartitionAndTablesCanRunIt) {
    scratch.write("some.json", R"({"groups": [
        {"senders": ["node0000[0-3]"], "members": ["node000[04-23]"]},
        {"senders": ["node0000[0-1]"], "members": ["node000[10-31]"]}]})");
    unsigned gains = 0;
    for (const Words& shape : std::vector<Words>{{"mesh", "4,4,4"},
                                                 {"torus", "6,6"},
                                                 {"torus", "6,6", "--dead-links", "2"},
                                                 {"mport", "6", "3", "--dead-links", "3"}}) {
        generate("fabric", shape);
        ASSERT_EQ(ibweave({"route", "fabric", "--out", "tables"}).status, 0);
        for (const Words& more :
             std::vector<Words>{{"--groups", "all.json", "--start-up", "3"},
                                {"--groups", "some.json", "--start-up", "30"}}) {
            const auto cycles = [&](Words command) {
                command.insert(command.begin(), {"schedule", "fabric", "--simulate"});
                command.insert(command.end(), more.begin(), more.end());
                return json_of(command)["cycles"].get<int>();
            };
            const int chosen = cycles({"--out", "sends.json"});
            const int plain = cycles({"--partition", "none"});
            EXPECT_LE(chosen, plain) << shape[0];
            EXPECT_LE(
                json_of({"schedule", "fabric", "--check", "sends.json", "--simulate", "--start-up",
                         more.back(), "--lfts", "tables/opensm-lfts.dump"})["cycles"],
                cycles({"--partition", "none", "--tables", "tables"}))
                << shape[0];
            gains += chosen < plain ? 1 : 0;
        }
    }
    EXPECT_GT(gains, 0U);
}

TEST_F(Theses, AScheduleThatIsTooLongToWeighHasNoPartition) {
    generate("torus", {"torus", "6,6"});
    const Outcome outcome =
        ibweave({"schedule", "torus", "--groups", "all.json", "--message-flits", "1000000"});
    EXPECT_THAT(outcome.errors, HasSubstr("not weighed"));
    EXPECT_THAT(outcome.output, HasSubstr("Partition     none"));
}

TEST_F(Theses, AShapeThatDoesNotSuitIsRefusedWithWhatWould) {
    generate("torus", {"torus", "6,6"});
    generate("mesh", {"mesh", "6,6"});
    generate("tree", {"mport", "4", "3"});
    expect_refusal({"schedule", "torus", "--groups", "all.json", "--dilation", "4"}, 1,
                   "2 or 3 or 6");
    expect_refusal({"schedule", "mesh", "--groups", "all.json", "--partition", "III"}, 1,
                   "I and II");
    expect_refusal({"schedule", "tree", "--groups", "all.json", "--partition", "I"}, 1,
                   "leaves, subtrees and none");
    ASSERT_EQ(ibweave({"route", "torus", "--out", "tables"}).status, 0);
    expect_refusal({"schedule", "torus", "--groups", "all.json", "--partition", "III", "--simulate",
                    "--tables", "tables"},
                   1, "no table gives");
    expect_refusal({"embed", "torus"}, 1, "Flexible Hypercube");
    expect_refusal({"simulate", "torus", "--scheme", "fault-tolerant"}, 1, "k-ary");
}

TEST_F(Theses, CubecastRefusesAnotherGraphWithWhatWouldRouteIt) {
    SKIP_WITHOUT_BLISS();
    generate("torus", {"torus", "6,6"});
    expect_refusal({"cubecast", "torus", "--groups", "all.json"}, 1, "route --groups");
}

TEST_F(Theses, AnyFabricIsClassified) {
    SKIP_WITHOUT_BLISS();
    generate("cube", {"supercube", "12", "--scramble"});
    const auto found = json_of({"classify", "cube"});
    EXPECT_EQ(found["type"], "II");
    EXPECT_EQ(found["connectivity"], 4);
    generate("tree", {"mport", "8", "2"});
    EXPECT_THAT(ibweave({"classify", "tree"}).output, HasSubstr("V: not regular"));
}

TEST_F(Theses, ClosestImageTreesBecomeTablesThatPassTheCheck) {
    generate("cube", {"ieh", "11", "--scramble"});
    const auto report = json_of({"cubecast", "cube", "--groups", "all.json", "--out", "tables"});
    EXPECT_EQ(report["trees"], 11);
    EXPECT_GT(report["passed"], 0);
    EXPECT_EQ(json_of({"check", "cube", "--tables", "tables"})["multicast"]["lids"], 11);
}

TEST_F(Theses, RanksAvoidFaultySwitchesOrTheCommandSaysThatItFoundNoWay) {
    generate("cube", {"supercube", "14", "--scramble"});
    const auto second_rank = [&](const nlohmann::json& report) {
        return report["ranks"][1]["switch"]["guid"].get<std::string>();
    };
    const std::string faulty = second_rank(json_of({"embed", "cube"}));
    const auto repaired = json_of({"embed", "cube", "--faulty", faulty});
    EXPECT_NE(second_rank(repaired), faulty);
    EXPECT_EQ(repaired["congestion"], 1);
    generate("bare", {"hypercube", "3"});
    expect_refusal({"embed", "bare", "--dead", second_rank(json_of({"embed", "bare"}))}, 1,
                   "no embedding was found");
}

TEST_F(Theses, SpareHardwareCoversALeafThatTheTreeAloneCannot) {
    generate("tree", {"kary", "2", "3"});
    const Outcome outcome = ibweave({"simulate", "tree", "--scheme", "fault-tolerant", "--scheme",
                                     "fault-tolerant-spare", "--traffic", "broadcast",
                                     "--lose-switch", "L1-00002", "--json"});
    EXPECT_THAT(outcome.errors, HasSubstr("cut off 2 hosts"));
    const auto points = nlohmann::json::parse(outcome.output)["points"];
    EXPECT_EQ(points[0]["flits_lost"], 2 * 32);
    EXPECT_EQ(points[1]["flits_lost"], 0);
}

}  // namespace
}  // namespace ibweave::testing
