// What `ibweave status` says of the real opensm.

#include <csignal>

#include "opensm/fixture.hpp"
#include "opensm/private_slurm.hpp"
#include "opensm/status_fixture.hpp"

namespace ibweave::testing {

namespace {

class StatusOf : public InOpenSm {
protected:
    void start(const SmSetup& setup = {}) {
        simulate({"mport", "8", "2"});
        live->start_sm_and_wait(setup);
        ASSERT_TRUE(becomes("in_charge"));
    }

    bool becomes(const std::string& state) const { return reaches_state(live->scratch(), state); }
    nlohmann::json status() const { return status_in(live->scratch()); }
    std::string metrics() const { return ask(live->scratch(), {"status", "--prometheus"}).output; }

    Outcome compare_switches() const {
        return live->try_client({IBWEAVE_COMMAND, "status", "--cache", ".", "--switches"});
    }
};

TEST_F(StatusOf, AHealthySubnetHasItsLastChangeAndItsBalance) {
    start();
    live->change("Unlink \"S-0200000001000030\"[5]");
    ASSERT_TRUE(
        eventually([&] { return status()["changes"] == 2 && status()["sm_state"] == "master"; }));
    const nlohmann::json change = status()["last_change"];
    EXPECT_THAT(change["cause"], HasSubstr("cable down: \"L1-00003\""));
    EXPECT_THAT(live->log(),
                HasSubstr(fmt::format("repaired: {} entries", change["entries"].get<int>())));
    EXPECT_EQ(change["stages"], 1);
    EXPECT_THAT(metrics(),
                AllOf(HasSubstr("\nibweave_in_charge 1\n"), HasSubstr("\nibweave_switches 12\n"),
                      HasSubstr("\nibweave_busiest_link_routes_bound 40\n")));
    EXPECT_EQ(compare_switches().status, 0);
}

TEST_F(StatusOf, AnSmThatIsStoppedOrKilledSaysSo) {
    start();
    live->stop_sm();
    EXPECT_TRUE(becomes("stopped"));
    live->start_sm_and_wait();
    EXPECT_TRUE(becomes("in_charge"));
    live->sm().signal(SIGKILL);
    EXPECT_TRUE(becomes("killed"));
    EXPECT_THAT(metrics(),
                AllOf(HasSubstr("\nibweave_in_charge 0\n"), Not(HasSubstr("ibweave_switches"))));
}

TEST_F(StatusOf, ACacheThatIsFullOrReadOnlyNeverShowsAnOldFileAsLive) {
    const SmSetup setup{.options = "ibweave.policy=policy.json",
                        .environment = {"PRELOAD=" IBWEAVE_HANGING_DISK}};
    simulate({"mport", "8", "2"});
    const Scratch& home = live->scratch();
    home.write("policy.json", "{}");
    live->start_sm_and_wait(setup);
    for (const char* trouble : {"disk-is-full", "disk-is-read-only"}) {
        for (const bool restarts : {false, true}) {
            SCOPED_TRACE(fmt::format("{}, restart: {}", trouble, restarts));
            ASSERT_TRUE(becomes("in_charge"));
            ASSERT_EQ(ask(home, {"drain", "L2-00000"}).status, 0);
            if (restarts) {
                live->sm().signal(SIGKILL);
                live->sm().wait();
            }
            home.write(trouble, "");
            home.write("policy.json", "{}");
            if (restarts) live->start_sm(setup);
            nlohmann::json shown;
            ASSERT_TRUE(eventually([&] {
                shown = status();
                EXPECT_FALSE(restarts && shown["in_charge"]);
                return shown["state"] == "stalled";
            }));
            EXPECT_THAT(shown["drains"], IsEmpty());
            std::filesystem::remove(home.path() / trouble);
            live->sweep();
        }
    }
    EXPECT_TRUE(becomes("in_charge"));
}

TEST_F(StatusOf, LeavesAndHostsAreListedForAsLongAsTheyAreGone) {
    const std::string leaf = "\"S-0200000001000070\"";
    simulate({"mport", "8", "2"});
    const Scratch& home = live->scratch();
    home.write("policy.json", "{}");
    const SmSetup setup{.options = "ibweave.policy=policy.json"};
    live->start_sm_and_wait(setup);
    live->change("Unlink " + leaf);
    ASSERT_TRUE(comes_to_show(home, "/gone_hosts/count", 4));
    EXPECT_THAT(ask(home, {"status"}).output,
                AllOf(HasSubstr("1 leaf: \"L1-00007\""), HasSubstr("4 host ports: \"node00028")));

    live->stop_sm();
    live->change("Unlink " + host(5));
    live->start_sm_and_wait(setup);
    ASSERT_TRUE(becomes("in_charge"));
    EXPECT_THAT(metrics(), AllOf(HasSubstr("\nibweave_gone_leaves 1\n"),
                                 HasSubstr("\nibweave_gone_host_ports 5\n")));
    live->change("ReLink " + leaf);
    EXPECT_TRUE(comes_to_show(home, "/gone_hosts/count", 1));
    EXPECT_FALSE(status().contains("gone_leaves"));
    EXPECT_EQ(ask(home, {"rebalance"}).status, 0);
    EXPECT_TRUE(status().contains("gone_hosts"));
    EXPECT_EQ(ask(home, {"rebalance", "--accept-losses"}).status, 0);
    EXPECT_FALSE(status().contains("gone_hosts"));
}

TEST_F(StatusOf, UplinksStayLostAcrossARebalanceUntilThatIsAccepted) {
    simulate({"mport", "8", "2"});
    const Scratch& home = live->scratch();
    live->start_sm_and_wait({});
    ASSERT_TRUE(becomes("in_charge"));
    live->change("Unlink \"S-0200000001000090\"");
    live->change("Unlink \"S-02000000010000a0\"");
    ASSERT_TRUE(comes_to_show(home, "/tables/switches", 10));
    EXPECT_EQ(ask(home, {"rebalance"}).status, 0);
    EXPECT_THAT(live->log(), AllOf(HasSubstr("rebalanced"), Not(HasSubstr("ibweave: ERROR"))));
    EXPECT_EQ(ask(home, {"drain", "L2-00003"}).status, 1);
    EXPECT_EQ(ask(home, {"rebalance", "--accept-losses"}).status, 0);
    EXPECT_EQ(ask(home, {"drain", "L2-00003"}).status, 0);
}

TEST_F(StatusOf, TheJobsListAgesWhileSlurmIsDown) {
    namespace fs = std::filesystem;
    simulate({"mport", "8", "2"});
    const Scratch& home = live->scratch();
    PrivateSlurm slurm(32, run_ibweave(home, {"topology", "fabric.topo"}).output,
                       IBWEAVE_EXAMPLES "/slurm/prolog");
    const auto refresh = [&](const char* timeout) {
        return slurm
            .client({IBWEAVE_COMMAND, "jobs", "--slurm", "--timeout", timeout, "--out",
                     home.path() / "jobs.json"})
            .status;
    };
    ASSERT_EQ(refresh("60"), 0);
    live->start_sm_and_wait({.options = "ibweave.jobs=jobs.json"});
    ASSERT_TRUE(becomes("in_charge"));
    for (const char* file : {"jobs.json", ".jobs.json.confirmed"})
        fs::last_write_time(home.path() / file,
                            fs::file_time_type::clock::now() - std::chrono::hours(25));
    slurm.controller().signal(SIGSTOP);
    EXPECT_EQ(refresh("1"), 1);
    EXPECT_GT(status()["jobs_age_seconds"], 86'400);
    EXPECT_THAT(metrics(), HasSubstr("ibweave_jobs_age_seconds{by=\"scheduler\"} 9"));
    slurm.controller().signal(SIGCONT);
    EXPECT_EQ(refresh("60"), 0);
    EXPECT_LT(status()["jobs_age_seconds"], 86'400);
}

TEST_F(StatusOf, AStandbyIsNotInCharge) {
    start({.extra = "sm_priority 9"});
    const Scratch home;
    const auto standby = live->launch_sm(home, {.environment = {"SIM_HOST=S-0200000001000030"}});
    EXPECT_TRUE(reaches_state(home, "standby"));
    EXPECT_TRUE(becomes("in_charge"));
}

TEST_F(StatusOf, ALibraryThatDidNotLoadIsNotInCharge) {
    simulate({"mport", "8", "2"});
    live->start_sm({.library_path = live->scratch().path()});
    live->await_log("Failed to open event plugin");
    EXPECT_TRUE(becomes("unknown"));
}

TEST_F(StatusOf, ARollbackIsSeenWithTheOldFilesInPlace) {
    simulate({"mport", "8", "3"});
    live->start_sm_and_wait();
    ASSERT_TRUE(becomes("in_charge"));
    live->stop_sm();
    live->start_sm_and_wait({.engine = "minhop", .plugins = "(null)"});
    EXPECT_TRUE(becomes("stopped"));
    EXPECT_THAT(compare_switches().output, HasSubstr("LFT entries DIFFER"));
    live->stop_sm();
    live->start_sm_and_wait({.engine = "minhop"});
    EXPECT_TRUE(becomes("idle"));
    live->stop_sm();
    live->start_sm_and_wait({.engine = "minhop,ibweave"});
    EXPECT_TRUE(becomes("replaced"));
}

TEST_F(StatusOf, ARefusalHasItsError) {
    simulate({"mport", "4", "2"});
    live->start_sm(spoilt("tree general dor plain", 0));
    ASSERT_TRUE(becomes("refusing"));
    EXPECT_THAT(metrics(), HasSubstr("ibweave_error{code=\"IBW223\"} 1"));
}

TEST_F(StatusOf, ABadPolicyIsAnErrorUntilItIsMended) {
    simulate({"mport", "4", "2"});
    live->scratch().write("policy.json", "{\n\"drian\": []}");
    live->start_sm_and_wait({.options = "ibweave.policy=policy.json"});
    ASSERT_TRUE(becomes("in_charge"));
    EXPECT_THAT(ask(live->scratch(), {"status"}).output,
                AllOf(HasSubstr("ERROR      the last good policy"), HasSubstr("policy.json:2: ")));
    live->scratch().write("policy.json", "{}");
    EXPECT_TRUE(eventually([&] { return status()["errors"].empty(); }));
}

}  // namespace

}  // namespace ibweave::testing
