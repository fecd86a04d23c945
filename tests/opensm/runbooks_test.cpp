// The manual's production set-up and its runbooks, in the real opensm.

#include <csignal>

#include "drain/drain_request.hpp"
#include "formats/state/state_file.hpp"
#include "harness/text.hpp"
#include "opensm/fixture.hpp"
#include "opensm/status_fixture.hpp"

namespace ibweave::testing {

namespace {

class InProduction : public InOpenSm {
protected:
    static std::string conf_in(const Scratch& home) {
        const std::string directory = home.path().string() + "/";
        return replaced(
            replaced(project_file("examples/production/opensm.conf"), "/etc/opensm/", directory),
            "/var/lib/ibweave-jobs/", directory);
    }

    /// Puts the example's files into `home`. The harness's own lines load no plugin.
    static SmSetup install(const Scratch& home) {
        home.write("ibweave.json", project_file("examples/production/ibweave.json"));
        home.write("jobs.json", R"({"jobs": [{"nodes": "node000[00,04]"},
                                             {"nodes": "node000[01,08]"}]})");
        return {.extra = conf_in(home), .engine = "minhop", .plugins = "(null)"};
    }

    void start() {
        live->start_sm_and_wait(install(live->scratch()));
        ASSERT_TRUE(reaches_state(live->scratch(), "in_charge"));
    }

    static void copy_for_failover(const Scratch& from, const Scratch& to) {
        for (const char* name : {state_file_name, "ibweave.json"}) to.write(name, from.read(name));
    }

    static bool has_saved_a_drain(const Scratch& home) {
        std::istringstream file(home.read(state_file_name));
        return !drains_behind(read_state(file, "state").state).empty();
    }

    /// An SM that finds one of a higher priority hands over, and does not end its sweep.
    static bool sweeps(const Process& sm, const Scratch& home) {
        const auto count = [&] { return occurrences(home.read("opensm.log"), "SUBNET UP"); };
        const std::size_t earlier = count();
        sm.signal(SIGHUP);
        return eventually([&] { return count() > earlier; });
    }

    static void expect_drain_and_jobs(const Scratch& home) {
        const nlohmann::json status = status_in(home);
        ASSERT_EQ(status["drains"].size(), 1U) << status;
        EXPECT_EQ(status["drains"][0]["state"], "drained");
        ASSERT_EQ(status["jobs"].size(), 2U) << status;
        for (const auto& job : status["jobs"]) EXPECT_EQ(job["ring"], 1);
        EXPECT_THAT(status["errors"], IsEmpty());
    }
};

TEST_F(InProduction, TheExampleHasDrainsAndJobsAtOnce) {
    simulate({"mport", "8", "2"});
    start();
    live->scratch().write("example.conf", conf_in(live->scratch()));
    const Outcome preflight = live->try_client({IBWEAVE_COMMAND, "preflight", "-F", "example.conf"},
                                               {"LD_LIBRARY_PATH=" IBWEAVE_PLUGIN_DIR});
    EXPECT_THAT(preflight.output, HasSubstr("are good")) << preflight.errors;
    const Outcome drained = ask(live->scratch(), {"drain", "L2-00001"});
    EXPECT_EQ(drained.status, 0);
    EXPECT_EQ(drained.errors, "");
    expect_drain_and_jobs(live->scratch());
    EXPECT_THAT(live->log(), Not(HasSubstr("[IBW")));
    EXPECT_TRUE(tables_are_sound(live->discover()));
}

TEST_F(InProduction, AStandbyWithCopiesKeepsTheDrainsTheJobsAndEveryEntry) {
    simulate({"mport", "8", "2"});
    start();
    const Scratch home;
    SmSetup setup = install(home);
    setup.extra += "sm_priority 7";
    const auto standby = launch_standby(home, setup);
    ASSERT_TRUE(reaches_state(home, "standby"));

    ASSERT_EQ(ask(live->scratch(), {"drain", "L2-00001"}).status, 0);
    ASSERT_TRUE(has_saved_a_drain(live->scratch()));
    copy_for_failover(live->scratch(), home);
    const LftDump before = lfts_on_switches();
    EXPECT_EQ(live->stop_sm_unseen_by(*standby), 0);

    ASSERT_TRUE(reaches_state(home, "in_charge"));
    expect_drain_and_jobs(home);
    const LftDump after = lfts_on_switches();
    EXPECT_TRUE(after.lids == before.lids && after.lfts == before.lfts);

    // With the highest priority, the new master stays one when the old master comes back.
    home.write("opensm.conf", home.read("opensm.conf") + "sm_priority 15\n");
    ASSERT_TRUE(sweeps(*standby, home));
    live->start_sm(install(live->scratch()));
    ASSERT_TRUE(reaches_state(live->scratch(), "standby"));
    ASSERT_TRUE(sweeps(*standby, home));
    EXPECT_EQ(status_in(live->scratch())["state"], "standby");
    expect_drain_and_jobs(home);
}

TEST_F(InProduction, ANewRackMovesNoLidAndBlanksNoEntry) {
    simulate({"mport", "8", "2"});
    const std::string leaf = "\"S-0200000001000070\"";
    live->change("Unlink " + leaf);
    start();
    const std::map<std::string, unsigned> lids = lids_on_ports();

    live->change("ReLink " + leaf);
    ASSERT_TRUE(
        eventually([&] { return status_in(live->scratch())["tables"]["host_ports"] == 32; }));
    EXPECT_EQ(status_in(live->scratch())["last_change"]["blanked_entries"], 0);
    EXPECT_THAT(lids_on_ports(), ::testing::IsSupersetOf(lids));
    EXPECT_TRUE(tables_are_sound(live->discover()));
}

TEST_F(InProduction, ADrainWarnsOfSharpTrees) {
    Inventory tree = mport(8, 2);
    add_aggregator(tree, "L2-00001");
    live.emplace(dump_of(Fabric(tree)));
    start();
    EXPECT_EQ(ask(live->scratch(), {"drain", "L2-00002"}).errors, "");
    const Outcome drained = ask(live->scratch(), {"drain", "L2-00001"});
    const auto warns = HasSubstr("has a SHARP aggregation node");
    EXPECT_EQ(drained.status, 0);
    EXPECT_THAT(drained.errors, AllOf(HasSubstr("warning: switch \"L2-00001\""), warns));
    EXPECT_THAT(ask(live->scratch(), {"status"}).output, warns);
    live->sweep();
    EXPECT_EQ(live->times_logged("[IBW154]"), 1U);
    EXPECT_TRUE(tables_are_sound(live->discover()));

    EXPECT_EQ(ask(live->scratch(), {"undrain", "L2-00001"}).errors, "");
    EXPECT_THAT(ask(live->scratch(), {"status"}).output, Not(warns));
}

}  // namespace

}  // namespace ibweave::testing
