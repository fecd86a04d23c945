// Jobs that come and go under the real opensm, by a file and from the real slurmctld.

#include <csignal>
#include <thread>

#include "control/watched_file.hpp"
#include "demand/nodes.hpp"
#include "harness/scheduler.hpp"
#include "opensm/private_slurm.hpp"
#include "opensm/status_fixture.hpp"
#include "opensm/wire_fixture.hpp"

namespace ibweave::testing {

namespace {

class WithJobs : public OnTheWire {
protected:
    void start_with_jobs(const Words& shape, const char* options = "ibweave.improve-jobs=0") {
        site.write("jobs.json", "{}");
        setup = recorded({.options = fmt::format("ibweave.jobs={} {}", jobs_path(), options)});
        start(shape, setup);
    }

    void publish(const std::string& text) const {
        site.write("next", text);
        std::filesystem::rename(site.path() / "next", jobs_path());
    }

    void publish_and_wait(const JobList& list) const {
        publish(jobs_file_of(list));
        ASSERT_TRUE(eventually([&] {
            return status()["jobs_time_ns"] == stamp_of(jobs_path()).changed;
        })) << live->log();
    }

    std::set<std::string> nodes_with_other_entries(const Lfts& before) const {
        const Lfts now = on_switches().lfts;
        std::set<std::string> nodes;
        for (const Endpoint& port : whole->endpoints()) {
            if (!std::ranges::equal(before.column(port.lid), now.column(port.lid)))
                nodes.emplace(node_name(port));
        }
        return nodes;
    }

    std::string jobs_path() const { return site.path() / "jobs.json"; }
    nlohmann::json status() const { return status_in(live->scratch()); }

    Scratch site;
    SmSetup setup;
};

TEST_F(WithJobs, AStartChangesOnlyItsOwnLidsWithNoHeavySweepAndNoDrop) {
    start_with_jobs({"mport", "8", "3"});
    const Lfts first = installed->lfts;
    const std::size_t heavy_sweeps = live->times_logged("LIDs at LMC");
    Scheduler scheduler(*whole, 1);
    scheduler.run(100);
    publish_and_wait(*scheduler.jobs());
    std::size_t stages = 0;
    for (int job = 0; job < 4; ++job) {
        const std::size_t size =
            scheduler.end_one().nodes.size() + scheduler.end_one().nodes.size();
        publish_and_wait(*scheduler.jobs());
        forget_the_wire();
        const std::vector<std::string> nodes = scheduler.start(size).nodes;
        publish_and_wait(*scheduler.jobs());
        EXPECT_THAT(nodes_with_other_entries(installed->lfts), ::testing::IsSubsetOf(nodes));
        const Writes writes = judge_writes();
        EXPECT_TRUE(writes.blanked == 0 && !writes.drop);
        stages += writes.stages;
    }
    EXPECT_GT(stages, 0U);
    expect_sound();
    publish_and_wait({});
    EXPECT_TRUE(on_switches().lfts == first);
    EXPECT_EQ(live->times_logged("LIDs at LMC"), heavy_sweeps);
    EXPECT_THAT(live->log(), Not(HasSubstr("ERROR")));
}

TEST_F(WithJobs, AreLeftAloneByARestartAndThenImprovedOnTheirSteeredLidsWithNoDrop) {
    start_with_jobs({"mport", "8", "3"},
                    "ibweave.lmc=1 ibweave.steer-paths=1 ibweave.improve-jobs=0");
    Scheduler scheduler(*whole, 2);
    for (int batch = 0; batch < 3; ++batch) {
        scheduler.run(40);
        publish_and_wait(*scheduler.jobs());
    }
    live->stop_sm();
    setup =
        recorded({.options = "ibweave.lmc=1 ibweave.steer-paths=1 ibweave.jobs=" + jobs_path()});
    live->start_sm_and_wait(setup);
    settle();
    const Lfts restarted = on_switches().lfts;
    std::this_thread::sleep_for(std::chrono::milliseconds(1500));
    EXPECT_TRUE(on_switches().lfts == restarted);

    forget_the_wire();
    scheduler.end_one();
    scheduler.start(12);
    publish_and_wait(*scheduler.jobs());
    ASSERT_TRUE(comes_to_show(live->scratch(), "/last_change/cause", "better routes for the jobs"))
        << live->log();
    const Writes writes = judge_writes();
    EXPECT_TRUE(writes.blanked == 0 && !writes.drop);
    expect_sound();
    EXPECT_TRUE(status()["jobs"].at(0).contains("pairwise"));
    EXPECT_THAT(live->log(), Not(HasSubstr("ERROR")));
}

TEST_F(WithJobs, AreImprovedOnTwinRailsWithNoDropWhileOthersKeepStartingAndEnding) {
    start_with_jobs({"rails", "8", "12", "2", "8"}, "");
    Scheduler scheduler(*whole, 3, Scheduler::Sizes::Round);
    scheduler.run(100);
    publish_and_wait(*scheduler.jobs());
    // The pauses grow, so that a slow machine too comes to fit a draft between two changes.
    std::chrono::milliseconds pause{};
    ASSERT_TRUE(eventually([&] {
        scheduler.step();
        publish_and_wait(*scheduler.jobs());
        std::this_thread::sleep_for(pause += std::chrono::milliseconds(10));
        return live->times_logged("other routes make the running jobs") > 0;
    })) << live->log();
    settle();
    const Writes writes = judge_writes();
    EXPECT_TRUE(writes.stages > 0 && writes.blanked == 0 && !writes.drop);
    expect_sound();
    EXPECT_THAT(live->log(), Not(HasSubstr("ERROR")));
}

TEST_F(WithJobs, TheirRoutesOutliveABadFileARestartAndTheLossOfTheState) {
    start_with_jobs({"mport", "8", "3"});
    Scheduler scheduler(*whole, 2);
    for (int batch = 0; batch < 3; ++batch) {
        scheduler.run(40);
        publish_and_wait(*scheduler.jobs());
    }
    const Lfts with_jobs = on_switches().lfts;
    const auto paces = status()["jobs"];
    EXPECT_FALSE(with_jobs == installed->lfts || paces.empty());

    publish(R"({"jobs": [{"nodes": )");
    live->await_log("[IBW207]");
    settle();
    EXPECT_TRUE(on_switches().lfts == with_jobs);
    EXPECT_TRUE(comes_to_show(live->scratch(), "/errors/0/code", 207));
    publish_and_wait(*scheduler.jobs());
    EXPECT_THAT(status()["errors"], IsEmpty());

    live->stop_sm();
    live->start_sm_and_wait(setup);
    settle();
    EXPECT_TRUE(on_switches().lfts == with_jobs);

    live->stop_sm();
    std::filesystem::remove(live->scratch().path() / "ibweave.state");
    live->start_sm_and_wait(setup);
    settle();
    ASSERT_TRUE(reaches_state(live->scratch(), "in_charge"));
    const auto taken_over = status()["jobs"];
    ASSERT_EQ(taken_over.size(), paces.size());
    for (std::size_t job = 0; job < paces.size(); ++job) {
        for (const char* pattern : {"ring", "all_to_all"})
            EXPECT_GE(taken_over[job][pattern], paces[job][pattern]) << job;
    }
    EXPECT_TRUE(tables_are_sound(live->discover()));
}

TEST_F(WithJobs, GoFromSallocToTheSwitches) {
    start_with_jobs({"mport", "8", "2"});
    const Lfts first = installed->lfts;
    PrivateSlurm slurm(32, run_ibweave(live->scratch(), {"topology", "fabric.topo"}).output,
                       IBWEAVE_EXAMPLES "/slurm/prolog");
    EXPECT_THAT(slurm.client({"scontrol", "show", "topology"}).output,
                HasSubstr("Nodes=node00004,node00005,node00006,node00007\n"));
    const Process follower(
        {IBWEAVE_COMMAND, "jobs", "--slurm", "--out", jobs_path(), "--follow", "--interval", "1",
         "--timeout", "2"},
        {.directory = site.path(), .environment = slurm.environment(), .errors = "follower.log"});
    const auto allocate = [&](const std::string& nodes) {
        const Outcome granted = slurm.client({"salloc", "--no-shell", "--immediate", "--job-name",
                                              "\"}]}\n7 node00031 $(x)", "--nodelist", nodes});
        ASSERT_EQ(granted.status, 0) << granted.errors << slurm.log();
    };
    const auto comes_to_jobs = [&](std::size_t count) {
        return eventually([&] { return status()["jobs"].size() == count; });
    };
    allocate("node000[00,04]");
    allocate("node000[01,08]");
    ASSERT_TRUE(comes_to_jobs(2)) << site.read("follower.log");
    EXPECT_TRUE(eventually([&] { return !slurm.jobs_of_prolog().empty(); }));
    EXPECT_THAT(nodes_with_other_entries(first),
                AllOf(Not(IsEmpty()),
                      ::testing::IsSubsetOf({"node00000", "node00004", "node00001", "node00008"})));
    EXPECT_EQ(status()["jobs"][1]["ring"], 1);

    const std::string file = site.read("jobs.json");
    slurm.controller().signal(SIGSTOP);
    EXPECT_TRUE(eventually([&] { return !site.read("follower.log").empty(); }));
    EXPECT_THAT(site.read("follower.log"), HasSubstr("so the jobs stay as they are"));
    EXPECT_EQ(site.read("jobs.json"), file);
    slurm.controller().signal(SIGCONT);

    slurm.client({"scancel", "1", "2"});
    EXPECT_TRUE(comes_to_jobs(0));
    EXPECT_TRUE(on_switches().lfts == first);
    EXPECT_EQ(slurm
                  .client({IBWEAVE_COMMAND, "jobs", "--slurm", "--out", jobs_path(), "--wait", "60",
                           "--cache", live->scratch().path()})
                  .status,
              0);
}

}  // namespace

}  // namespace ibweave::testing
