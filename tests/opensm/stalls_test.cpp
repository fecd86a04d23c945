// Files that cannot be read to their end, and a disk that hangs, under the real opensm.

#include <sys/stat.h>

#include <csignal>

#include "opensm/status_fixture.hpp"
#include "opensm/wire_fixture.hpp"

namespace ibweave::testing {

namespace {

/// Eight leaves and four spines, of which the first is drained.
class Stalled : public OnTheWire {
protected:
    static constexpr int limit_seconds = 60;

    void start_drained(const std::string& extra = "") {
        publish("policy.json", R"({"drain": ["L2-00000"]})");
        publish("jobs.json", "{}");
        setup = {.options = fmt::format("ibweave.policy={0}/policy.json ibweave.jobs={0}/jobs.json",
                                        site.path().string()),
                 .extra = extra,
                 .environment = {"PRELOAD=" IBWEAVE_HANGING_DISK}};
        start({"mport", "8", "2"}, setup, 1);
        ASSERT_TRUE(reaches_state(live->scratch(), "in_charge"));
    }

    void publish(const std::string& name, const std::string& text) const {
        site.write("next", text);
        std::filesystem::rename(site.path() / "next", site.path() / name);
    }

    void replace_by_fifo(const std::string& name) const {
        ASSERT_EQ(mkfifo((site.path() / "next").c_str(), 0600), 0);
        std::filesystem::rename(site.path() / "next", site.path() / name);
    }

    void hang_the_disk() const { live->scratch().write("disk-hangs", ""); }

    LinkIndex uplink(unsigned leaf, unsigned spine) const {
        return whole->link_index(switch_named(*whole, fmt::format("L1-{:05}", leaf)),
                                 static_cast<Port>(5 + spine));
    }

    bool carries_hosts_routes(const Lfts& lfts, LinkIndex cable) const {
        const Link& link = whole->links()[cable];
        return std::ranges::any_of(hosts_of(*whole), [&](EndpointIndex port) {
            return lfts.entry(link.owner, whole->endpoints()[port].lid) == link.port;
        });
    }

    bool become_sound() const {
        return eventually([&] { return tables_are_sound(live->discover(), groups); },
                          limit_seconds);
    }

    /// The SA has to answer, and the drain to stay, once the cable is repaired.
    void lose_a_cable_of(unsigned leaf) {
        const LinkIndex cable = uplink(leaf, 1);
        ASSERT_TRUE(carries_hosts_routes(on_switches().lfts, cable));
        toggle(cable);
        ASSERT_TRUE(become_sound()) << "leaf " << leaf << "\n" << live->log();

        const std::vector<EndpointIndex> hosts = hosts_of(*whole);
        const std::string ends =
            fmt::format("{}:{}", number(whole->endpoints()[hosts[std::size_t{4} * leaf]].lid),
                        number(whole->endpoints()[hosts[0]].lid));
        EXPECT_THAT(live->client({"saquery", "-t", std::to_string(1000 * limit_seconds),
                                  "--src-to-dst", ends}),
                    HasSubstr("PathRecord dump"));
        const Lfts lfts = on_switches().lfts;
        for (unsigned each = 0; each < 8; ++each)
            EXPECT_FALSE(carries_hosts_routes(lfts, uplink(each, 0))) << "leaf " << each;
    }

    void expect_service_despite(int error) {
        for (const unsigned leaf : {5, 6, 7}) ASSERT_NO_FATAL_FAILURE(lose_a_cable_of(leaf));
        await(fmt::format("[IBW{}]", error));
        const auto is_shown = [&] {
            nlohmann::json now = status();
            return now["state"] == "in_charge" && now["drains"][0]["state"] == "drained" &&
                   std::ranges::any_of(now["errors"],
                                       [&](const auto& entry) { return entry["code"] == error; });
        };
        EXPECT_TRUE(eventually(is_shown, limit_seconds)) << status();
        expect_a_clean_exit();
    }

    void expect_a_clean_exit() {
        live->sm().signal(SIGTERM);
        ASSERT_TRUE(eventually([&] { return !live->sm().running(); }, limit_seconds));
        EXPECT_EQ(live->sm().wait(), 0);
    }

    void restart_on_a_fifo(const std::string& name) {
        live->stop_sm();
        replace_by_fifo(name);
        groups.clear();
        live->start_sm(setup);
        await("SUBNET UP");
    }

    bool fsync_comes_to_wait() const {
        return eventually([&] { return exists(live->scratch().path() / "fsync-waits"); },
                          limit_seconds);
    }

    void await(const std::string& text) { live->await_log(text, 1, limit_seconds); }
    nlohmann::json status() const { return status_in(live->scratch()); }

    Scratch site;
    SmSetup setup;
};

TEST_F(Stalled, APolicyThatBecomesAFifoStopsNoRepair) {
    start_drained();
    replace_by_fifo("policy.json");
    expect_service_despite(205);
}

TEST_F(Stalled, AJobsFileThatBecomesAFifoStopsNoRepair) {
    start_drained();
    replace_by_fifo("jobs.json");
    expect_service_despite(207);
}

TEST_F(Stalled, APolicyThatIsAFifoFromTheStartLeavesTheDrainsOfTheState) {
    start_drained();
    restart_on_a_fifo("policy.json");
    expect_service_despite(205);
}

TEST_F(Stalled, AJobsFileThatIsAFifoFromTheStartStopsNoRepair) {
    start_drained();
    restart_on_a_fifo("jobs.json");
    expect_service_despite(207);
}

TEST_F(Stalled, AMountThatHangsUnderBothFilesStopsNoRepair) {
    start_drained();
    for (const char* marker : {"policy.json.hangs", "jobs.json.hangs"}) site.write(marker, "");
    expect_service_despite(205);
}

TEST_F(Stalled, APolicyThatIsReadLateTakesEffectThen) {
    start_drained();
    site.write("policy.json.hangs", "");
    publish("policy.json", "{}");
    ASSERT_NO_FATAL_FAILURE(lose_a_cable_of(5));
    await("[IBW205]");
    std::filesystem::remove(site.path() / "policy.json.hangs");
    EXPECT_TRUE(eventually([&] { return status()["drains"].empty() && status()["errors"].empty(); },
                           limit_seconds))
        << status();
}

TEST_F(Stalled, ADiskThatHangsDelaysOnlyTheStateAndTheStatus) {
    start_drained("fsync_high_avail_files FALSE");
    hang_the_disk();
    ASSERT_NO_FATAL_FAILURE(lose_a_cable_of(5));
    ASSERT_TRUE(fsync_comes_to_wait());
    ASSERT_NO_FATAL_FAILURE(lose_a_cable_of(6));
    const nlohmann::json meanwhile = status();
    EXPECT_EQ(meanwhile["state"], "stalled");
    EXPECT_TRUE(meanwhile["drains"].empty());

    const Lfts without_jobs = on_switches().lfts;
    publish("jobs.json", R"({"jobs": [{"nodes": "node000[00,04]"}, {"nodes": "node000[01,08]"},
                                      {"nodes": "node000[02,12],unknown"}]})");
    await("[IBW142]");
    EXPECT_TRUE(eventually([&] { return on_switches().lfts != without_jobs; }, limit_seconds));
    groups.push_back(request("join", *whole, 2, every(5, 2, *whole)));
    EXPECT_TRUE(become_sound());
    ASSERT_NO_FATAL_FAILURE(lose_a_cable_of(7));

    std::filesystem::remove(live->scratch().path() / "disk-hangs");
    const auto have_caught_up = [&] {
        const Words compare{IBWEAVE_COMMAND, "status", "--cache", ".", "--switches"};
        return status()["jobs"].size() == 3 && live->try_client(compare).status == 0;
    };
    EXPECT_TRUE(eventually(have_caught_up, limit_seconds)) << status();
}

TEST_F(Stalled, ADiskThatHangsDoesNotKeepTheSmFromStopping) {
    start_drained("fsync_high_avail_files FALSE");
    hang_the_disk();
    ASSERT_NO_FATAL_FAILURE(lose_a_cable_of(5));
    ASSERT_TRUE(fsync_comes_to_wait());
    expect_a_clean_exit();
}

/// By default OpenSM syncs its own cache as a sweep ends, so a second sweep may never begin.
TEST_F(Stalled, ADiskThatHangsOpenSmTooLeavesOneRepairAndTheSa) {
    start_drained();
    hang_the_disk();
    ASSERT_NO_FATAL_FAILURE(lose_a_cable_of(5));
    EXPECT_TRUE(fsync_comes_to_wait());
}

TEST_F(OnTheWire, StagesThatCannotBeProvenDoNotLetMinhopIn) {
    SmSetup setup = spoilt("", 0);
    setup.engine = "ibweave";
    start({"mport", "8", "2"}, setup, 0);
    toggle(cables[5]);
    settle();
    const Lfts repaired = on_switches().lfts;
    live->scratch().write("stages-fail", "");
    toggle(cables[5]);
    live->await_log("no engine gave tables that proven stages lead to");
    EXPECT_TRUE(on_switches().lfts == repaired);
    std::filesystem::remove(live->scratch().path() / "stages-fail");
    settle();
    EXPECT_TRUE(on_switches().lfts == installed->lfts);
    EXPECT_THAT(live->log(), Not(HasSubstr("minhop tables")));
}

TEST_F(OnTheWire, ARebalanceBesideAJobsFileIsNotTakenForTheLossOfCables) {
    const Scratch site;
    site.write("policy.json", "{}");
    site.write("jobs.json", R"({"jobs": [{"nodes": "node000[00,04]"}]})");
    start({"mport", "8", "2"},
          {.options = fmt::format("ibweave.policy={0}/policy.json ibweave.jobs={0}/jobs.json",
                                  site.path().string())});
    site.write("policy.json", R"({"rebalance": 1})");
    live->await_log("rebalanced 4 groups");
    EXPECT_THAT(live->log(), Not(HasSubstr("only cables are lost")));
}

}  // namespace

}  // namespace ibweave::testing
