#include "command/fixture.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {

namespace {

using Simulate = Command;

}  // namespace

/// BookSim 2 gives latencies of 43.2, 48.4 and 60.5, and saturates at 0.397.
TEST_F(Simulate, AMeshAgreesWithBookSim) {
    generate("mesh", {"mesh", "8,8"});
    const auto points = json_of({"simulate",
                                 "mesh",
                                 "--switching",
                                 "wormhole",
                                 "--packet-flits",
                                 "8",
                                 "--buffer-flits",
                                 "16",
                                 "--link-delay",
                                 "1",
                                 "--switch-delay",
                                 "2",
                                 "--route-delay",
                                 "2",
                                 "--host-delay",
                                 "1",
                                 "--to-self",
                                 "--free-lanes",
                                 "4",
                                 "--load",
                                 "0.1,0.2,0.3,1",
                                 "--cycles",
                                 "6000"})["points"];
    const std::array latencies{43.2, 48.4, 60.5};
    for (std::size_t load = 0; load < latencies.size(); ++load)
        EXPECT_NEAR(points[load]["latency_mean"].get<double>() / latencies.at(load), 1, 0.05);
    EXPECT_NEAR(points[3]["throughput"].get<double>() / 0.397, 1, 0.1);
}

TEST_F(Simulate, ADeadlockIsShownAndIsExitOne) {
    generate("ring", {"torus", "5"});
    json_of({"route", "ring", "--lanes", "2", "--out", "out"});
    const auto result = json_of(
        {"simulate", "ring", "--tables", "out", "--lfts", "out/opensm-lfts.dump", "--scheme",
         "ibweave", "--traffic", "shift:2", "--load", "1", "--buffer-packets", "1"},
        1);
    EXPECT_EQ(result["deadlock"], true);
    EXPECT_TRUE(result["points"][0]["deadlock"] == false &&
                result["points"][2]["deadlock"] == false);
    EXPECT_THAT(result["points"][1]["deadlock_cycle"].get<std::string>(), HasSubstr("\"S-3\""));
}

TEST_F(Simulate, ShardsMergeIntoTheWholeSweep) {
    const auto sweep = [](Words more) {
        more.insert(more.begin(),
                    {"simulate", "fabric.topo", "--tables", ".", "--scheme", "ibweave", "--load",
                     "0.2,0.6", "--seeds", "3", "--cycles", "2000"});
        return more;
    };
    for (const std::string shard : {"0", "1", "2"})
        EXPECT_EQ(ibweave(sweep({"--shard", shard + "/3", "--out", shard})).status, 0);
    const auto whole = json_of(sweep({"--csv", "whole.csv"}));
    EXPECT_EQ(json_of({"merge", "2", "0", "1", "--csv", "merged.csv", "--svg", "plot.svg"}), whole);
    EXPECT_EQ(scratch.read("merged.csv"), scratch.read("whole.csv"));
    EXPECT_EQ(std::ranges::count(scratch.read("merged.csv"), '\n'), 5);
    EXPECT_THAT(scratch.read("plot.svg"), HasSubstr(">ibweave</text>"));
    EXPECT_GT(whole["points"][3]["ci95"]["latency_mean"], 0);
    expect_refusal({"merge", "0", "1"}, 2, "4 of the sweep's 12 runs");
    ibweave(sweep({"--shard", "2/3", "--out", "other", "--link-delay", "5"}));
    expect_refusal({"merge", "0", "1", "other"}, 2, "another sweep");
    EXPECT_EQ(json_of({"merge", "shard.json"})["messages"], 56);
}

TEST_F(Simulate, MessagesComeFromAFileAndUseTheStoredTrees) {
    scratch.write("messages",
                  "# cycle from to bytes\n900 node00000 group job-17 4096\n0 node00001 \"node00007 "
                  "HCA-1\" 1\n");
    const auto result =
        json_of({"simulate", "fabric.topo", "--tables", ".", "--messages", "messages"});
    EXPECT_EQ(result["messages"], 2);
    EXPECT_EQ(result["cycles"], 900 + 4 * 4 + 3 * 24 + 63);
    EXPECT_DOUBLE_EQ(result["cycles_ns"].get<double>(), 5.12 * result["cycles"].get<double>());
    scratch.write("messages", "\n0 node00001 group job-17 1\n");
    expect_refusal({"simulate", "fabric.topo", "--tables", ".", "--messages", "messages"}, 2,
                   "messages:2: the source is no sender");
}

TEST_F(Simulate, MessagesAndGroupsMayComeFromPipes) {
    const Outcome outcome = shell(
        "$0 simulate fabric.topo --tables . --groups <(cat groups.json) --seeds 2 --json "
        "--messages <(echo 0 node00000 group job-17 64)");
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_EQ(nlohmann::json::parse(outcome.output)["messages"], 1);
}

TEST_F(Simulate, APriorityForAVlThatIsNotThereIsNamed) {
    EXPECT_THAT(ibweave({"simulate", "fabric.topo", "--once", "--priority-lane", "1"}).errors,
                HasSubstr("has no VL 1"));
}

TEST_F(Simulate, TheFaultTolerantSchemesInterleaveWhateverIsAsked) {
    generate("tree", {"kary", "2", "3"});
    const auto latency = [&](const char* scheme, const char* switching) {
        return json_of({"simulate", "tree", "--scheme", scheme, "--switching", switching, "--load",
                        "0.4"})["points"][0]["latency_mean"];
    };
    for (const char* scheme : {"fault-tolerant", "fault-tolerant-spare"})
        EXPECT_EQ(latency(scheme, "store-and-forward"), latency(scheme, "interleaved"));
    EXPECT_GT(latency("hwm", "store-and-forward"), latency("hwm", "interleaved"));
}

TEST_F(Simulate, AFaultAfterTheEndOfARunGetsAWarning) {
    generate("tree", {"kary", "2", "2"});
    const auto errors = [&](const std::string& cycle, const std::string& traffic) {
        return ibweave({"simulate", "tree", "--scheme", "fault-tolerant", "--traffic", traffic,
                        "--load", "0.01", "--lose-cable", "L1-00000:3@" + cycle})
            .errors;
    };
    EXPECT_EQ(errors("9999", "uniform"), "");
    EXPECT_THAT(errors("20000", "uniform"), HasSubstr("before 1 of the 1 faults"));
    EXPECT_EQ(errors("10", "broadcast"), "");
    EXPECT_THAT(errors("9999", "broadcast"), HasSubstr("a run ended at cycle"));
}

TEST_F(Simulate, HardwareBroadcastBeatsRepeatedUnicast) {
    const auto cycles = [&](Words more) {
        more.insert(more.begin(),
                    {"simulate", "fabric.topo", "--message-flits", "1000", "--traffic"});
        return json_of(more)["cycles"].get<double>();
    };
    EXPECT_NEAR(cycles({"broadcast"}), 1000, 100);
    EXPECT_NEAR(cycles({"broadcast", "--by-unicast"}), 7000, 100);
    EXPECT_NEAR(cycles({"allgather", "--mode", "per-source"}), 7000, 300);
    EXPECT_NEAR(cycles({"all-to-all"}), 7000, 300);
}

TEST_F(Simulate, ImpossibleSettingsAreRefusedWithTheReason) {
    expect_refusal({"simulate", "fabric.topo", "--load", "1.5"}, 2, "at most 1");
    expect_refusal({"simulate", "fabric.topo", "--buffer-flits", "8"}, 2,
                   "cannot hold a packet of 32");
    expect_refusal({"simulate", "fabric.topo", "--traffic", "transpose"}, 2, "square number");
    expect_refusal({"simulate", "fabric.topo", "--scheme", "adaptive"}, 1, "needs a torus or mesh");
    expect_refusal({"simulate", "fabric.topo", "--tables", ".", "--traffic", "broadcast"}, 2,
                   "has no trees");
    expect_refusal({"reproduce", "nothing"}, 2, "torus-deadlock");
    generate("worn", {"mport", "4", "2", "--dead-links", "1"});
    expect_refusal({"simulate", "worn", "--tables", "."}, 1, "cannot be simulated");
}

TEST_F(Simulate, AnExperimentGivesAClaimAMeasurementAVerdictAndAPlot) {
    const auto claim =
        json_of({"reproduce", "torus-packet-copy", "--small", "--out", "plots"})["claims"].at(0);
    EXPECT_THAT(claim["measured"].get<std::string>(), HasSubstr("it holds in"));
    EXPECT_EQ(claim["settings"].back()["role"], "control");
    EXPECT_EQ(claim["verdict"], "partly");
    EXPECT_THAT(scratch.read("plots/torus-packet-copy.svg"), HasSubstr("repeated unicast"));
}

}  // namespace ibweave::testing
