#include "command/fixture.hpp"

namespace ibweave::testing {

namespace {

/// The engine's own routes from the first leaf to nodes 4 and 8 take the same cable.
class Jobs : public Command {
protected:
    void SetUp() override {
        generate("tree.topo", {"mport", "8", "2"});
        scratch.write("jobs.json", R"({"jobs": [{"name": "a\u001b", "nodes": "node000[00,04]"},
                                                {"name": "b", "nodes": "node000[01,08]"}]})");
        ASSERT_EQ(ibweave({"route", "tree.topo", "--out", "plain"}).status, 0);
    }
};

TEST_F(Jobs, CheckSaysWhatHoldsAJobBackAndWhatOursWouldGive) {
    const Words check{"check", "tree.topo", "--tables", "plain", "--jobs", "jobs.json"};
    const auto audit = json_of(check);
    const auto ring = audit["jobs"]["list"][0]["ring"];
    EXPECT_EQ(ring["pace"], 0.5);
    EXPECT_EQ(ring["shared_with"], nlohmann::json({"b"}));
    EXPECT_EQ(ring["limiting_links"][0]["rate"], "4xEDR");
    EXPECT_EQ(audit["ibweave"]["jobs"]["ring"], 1);
    EXPECT_THAT(ibweave(check).output,
                AllOf(HasSubstr("ring 50% (ibweave 100%), held back by"), Not(HasSubstr("\x1b"))));
    const auto one =
        json_of({"check", "tree.topo", "--tables", "plain", "--hosts", "node0000[1-5],x"});
    EXPECT_EQ(one["jobs"]["list"][0]["nodes"], 5);
    EXPECT_THAT(one["warnings"].dump(), HasSubstr("not in the fabric"));
    EXPECT_THAT(
        ibweave({"check", "tree.topo", "--tables", "plain", "--hosts", "node0000[1-5]"}).output,
        HasSubstr("other jobs are ignored"));
    EXPECT_THAT(ibweave(check).output, Not(HasSubstr("other jobs are ignored")));
}

TEST_F(Jobs, OneThatOnlyTheCablingHoldsBackIsNotSlow) {
    generate("thin.topo", {"fattree", "4,2", "1,1", "1,1"});
    const Words route{"route", "thin.topo", "--jobs", "all.json"};
    scratch.write("all.json", R"({"jobs": [{"nodes": "node0000[0-7]"}]})");
    const auto job = json_of(route)["jobs"]["list"][0];
    EXPECT_EQ(job["xor"]["pace"], 0.5);
    EXPECT_EQ(job["xor"]["cabling_allows"], 0.5);
    EXPECT_EQ(job["slow"], false);
    EXPECT_THAT(ibweave(route).output, Not(HasSubstr("Slow job")));
}

TEST_F(Jobs, NoOutputReplacesTheirFileOrAnotherOutput) {
    const std::string file = scratch.read("jobs.json");
    expect_refusal({"report", "tree.topo", "--jobs", "jobs.json", "--out", "./jobs.json"}, 2,
                   "would replace the input");
    expect_refusal(
        {"check", "tree.topo", "--tables", "plain", "--jobs", "jobs.json", "--csv", "jobs.json"}, 2,
        "would replace the input");
    EXPECT_EQ(scratch.read("jobs.json"), file);
    expect_refusal({"check", "tree.topo", "--csv", "one", "--write-plan", "./one"}, 2, "same file");
}

TEST_F(Jobs, OneNodeInTwoSpellingsHasNoTrafficToSimulate) {
    scratch.write("one.json", R"({"jobs": [{"nodes": ["node00000", "node00000.site"]}]})");
    for (const char* traffic : {"job-rings", "job-all-to-all"})
        EXPECT_EQ(
            ibweave({"simulate", "tree.topo", "--jobs", "one.json", "--traffic", traffic}).status,
            2);
}

TEST_F(Jobs, CheckFindsTheJobsThatADeadCableStops) {
    scratch.write("events", "link down L1-00001 5\n");
    ASSERT_EQ(ibweave({"replay", "tree.topo", "--events", "events", "--out", "steps"}).status, 0);
    const auto jobs =
        json_of({"check", "steps/step-2/fabric.topo", "--tables", "plain", "--jobs", "jobs.json"},
                1)["jobs"]["list"];
    EXPECT_EQ(jobs[0]["ring"]["pace"], 0);
    EXPECT_GT(jobs[1]["ring"]["pace"], 0);
    scratch.write("storage.json", R"({"storage": ["node00003.example.org", "oss"]})");
    EXPECT_THAT(ibweave({"route", "tree.topo", "--jobs", "storage.json"}).errors,
                HasSubstr("not in the fabric: \"oss\"\n"));
}

TEST_F(Jobs, RouteAndReplayServeThemAndAPreviousRunKeepsThem) {
    EXPECT_EQ(json_of({"route", "tree.topo", "--jobs", "jobs.json", "--out", "a"})["jobs"]["ring"],
              1);
    const auto again = json_of({"route", "tree.topo", "--jobs", "jobs.json", "--previous", "a"});
    EXPECT_EQ(again["change"]["entries"], 0);
    ASSERT_EQ(ibweave({"route", "tree.topo", "--previous", "a", "--out", "b"}).status, 0);
    EXPECT_EQ(scratch.read("b/opensm-lfts.dump"), scratch.read("plain/opensm-lfts.dump"));
    scratch.write("events", "link down L1-00000 5\n");
    const auto replay =
        json_of({"replay", "tree.topo", "--jobs", "jobs.json", "--events", "events"});
    EXPECT_EQ(replay["steps"][1]["jobs"]["ring"], 1);
}

TEST_F(Jobs, TheSimulatorAgreesWithTheModel) {
    const auto pace = [&](Words words) {
        words.insert(words.begin(),
                     {"simulate", "tree.topo", "--jobs", "jobs.json", "--load", "1"});
        return json_of(words)["job_pace"].get<double>();
    };
    for (const char* pattern : {"job-rings", "job-backward-rings", "job-trees", "job-all-to-all",
                                "job-xor", "job-pairwise"}) {
        EXPECT_NEAR(pace({"--traffic", pattern, "--tables", "plain"}), 0.5, 0.02);
        EXPECT_NEAR(pace({"--traffic", pattern}), 1, 0.08);
    }
    expect_refusal({"simulate", "tree.topo", "--traffic", "job-rings"}, 2, "--jobs");
}

TEST_F(Jobs, AFailingSchedulerLeavesTheFileAndFailsNoProlog) {
    const std::string file = scratch.read("jobs.json");
    // With an empty configuration, squeue fails before it looks for a controller.
    scratch.write("slurm.conf", "");
    const std::string variables = "SLURM_CONF=$PWD/slurm.conf IBWEAVE_JOBS=$PWD/jobs.json ";
    const Outcome failed = shell(variables + "$0 jobs --slurm --timeout 2 --out jobs.json");
    EXPECT_EQ(failed.status, 1);
    EXPECT_THAT(failed.errors, HasSubstr("the jobs stay as they are"));
    EXPECT_EQ(
        shell(variables + "PATH=${0%/*}:$PATH " IBWEAVE_PROJECT "/examples/slurm/prolog").status,
        0);
    EXPECT_EQ(scratch.read("jobs.json"), file);
}

}  // namespace

}  // namespace ibweave::testing
