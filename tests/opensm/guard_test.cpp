// The check that the packages add to OpenSM's unit, run as systemd would run it.

#include <sys/stat.h>

#include "harness/text.hpp"
#include "opensm/fixture.hpp"

namespace ibweave::testing {

namespace {

using ::testing::StartsWith;

const std::string routes_with_ibweave =
    "event_plugin_name ibweave\nrouting_engine ibweave,no_fallback\n";

class AtOpenSmsStart : public InOpenSm {
protected:
    void SetUp() override {
        simulate({"mport", "4", "2"});
        broken.write("libibweave.so", "not a library");
        install_ibweave();
    }

    void install_ibweave(const std::string& options = "", const std::string& preload = "") const {
        install_command(fmt::format(R"([ "$1" = preflight ] && set -- "$@" -F next.conf {}; )"
                                    R"(LD_PRELOAD="$LD_PRELOAD {}" exec {} "$@")",
                                    options, preload, IBWEAVE_COMMAND));
    }

    void install_command(const std::string& script) const {
        installed.write("ibweave", "#!/bin/sh\n" + script + "\n");
        permissions(installed.path() / "ibweave", std::filesystem::perms::owner_all);
    }

    /// The exit code, and then the messages.
    std::string guard(const std::string& conf,
                      const std::string& library = IBWEAVE_PLUGIN_DIR) const {
        live->scratch().write("next.conf", conf);
        const std::string line = lines_of(project_file("systemd/ibweave-preflight.conf")).back();
        const Outcome outcome = live->try_client(
            {"sh", "-c",
             replaced(replaced(line, "ExecStartPre=", ""), "/usr/bin", installed.path())},
            {"LD_LIBRARY_PATH=" + library, "OSM_CACHE_DIR=" + live->scratch().path().string()});
        return fmt::format("{}: {}", outcome.status, outcome.errors);
    }

    static auto refuses(const char* text) { return AllOf(StartsWith("1: "), HasSubstr(text)); }
    static auto warns(const char* text) {
        return AllOf(StartsWith("0: ibweave: warning: "), HasSubstr(text));
    }

    Scratch installed;
    Scratch broken;
};

TEST_F(AtOpenSmsStart, AnSmThatWouldRouteNothingOrLoseOptionsIsKeptDown) {
    EXPECT_EQ(guard(routes_with_ibweave), "0: ");
    EXPECT_THAT(guard(routes_with_ibweave, broken.path()), refuses("does not load"));

    const std::string options = routes_with_ibweave + "event_plugin_options ";
    EXPECT_THAT(guard(options + "ibweave.vls=2\nevent_plugin_options ibweave.threads=1\n"),
                refuses("next.conf:4: event_plugin_options is repeated, so OpenSM drops line 3"));
    EXPECT_EQ(guard(options + "(null)\nevent_plugin_options ibweave.threads=1\n"), "0: ");
    EXPECT_THAT(guard(options + "ibweave.jobs=jobs.json\n"), refuses("\"jobs.json\" is missing"));
    live->scratch().write("jobs.json", "{}");
    EXPECT_EQ(guard(options + "ibweave.jobs=jobs.json\n"), "0: ");

    const std::string engines = "event_plugin_name ibweave\nrouting_engine ";
    EXPECT_THAT(guard(engines + "ibwaeve,no_fallback\n"), refuses("did you mean ibweave?"));
    EXPECT_THAT(guard("routing_engine IBweave\n"), warns("did you mean ibweave?"));
    EXPECT_THAT(guard(engines + "ibweave,no_falback\n"), warns("OpenSM does not have"));
    EXPECT_THAT(guard(engines + "tree,no_fallback\n"), refuses("OpenSM does not have"));
    EXPECT_THAT(guard(options + "ibweave.engine=tre\n"), refuses("ibweave.engine=tre"));
}

TEST_F(AtOpenSmsStart, AnSmWithAFallbackStartsAndRoutes) {
    for (const std::string engines : {"ibweave", "ibweave,ftree", "ibweave,ftree,no_fallback"}) {
        EXPECT_THAT(guard("event_plugin_name ibweave\nrouting_engine " + engines, broken.path()),
                    warns("does not load"));
        const Outcome by_hand = live->try_client({IBWEAVE_COMMAND, "preflight", "-F", "next.conf"},
                                                 {"LD_LIBRARY_PATH=" + broken.path().string()});
        EXPECT_EQ(by_hand.status, 1) << engines;
    }
    live->start_sm_and_wait({.engine = "ibweave,ftree,no_fallback", .library_path = broken.path()});
    EXPECT_THAT(live->log(), HasSubstr("ftree tables configured"));
}

TEST_F(AtOpenSmsStart, NoPipeOrHungMountIsWaitedFor) {
    const std::string options = routes_with_ibweave + "event_plugin_options ";
    ASSERT_EQ(mkfifo((live->scratch().path() / "pipe").c_str(), 0600), 0);
    EXPECT_THAT(guard(options + "ibweave.jobs=pipe"), warns("is a pipe"));
    EXPECT_THAT(guard(options + "ibweave.policy=pipe"), refuses("is a pipe"));

    install_ibweave("", IBWEAVE_HANGING_DISK);
    for (const char* name : {"far", "far.hangs"}) live->scratch().write(name, "{}");
    EXPECT_THAT(guard(options + "ibweave.policy=far ibweave.jobs=far"),
                AllOf(warns("the policy is not checked"), warns("the jobs are not checked")));
}

TEST_F(AtOpenSmsStart, ARollbackOnTheCommandLineHasToBeGivenToTheCheckToo) {
    install_ibweave("-R ftree");
    EXPECT_EQ(guard(routes_with_ibweave, broken.path()), "0: ");
}

TEST_F(AtOpenSmsStart, NoRollbackIsBlocked) {
    const std::string leftovers =
        routes_with_ibweave + "event_plugin_options ibweave.jobs=absent\nevent_plugin_options x\n";
    for (const std::string engines : {"updn", "ftree,no_fallback", "(null)", "ar_updn,updn"}) {
        const std::string conf = fmt::format("{}routing_engine {}\n", leftovers, engines);
        EXPECT_EQ(guard(conf), "0: ") << engines;
        EXPECT_EQ(guard(conf, broken.path()), "0: ") << engines;
    }
    EXPECT_EQ(guard(leftovers + "routing_engine ar_updn,no_fallback\n", broken.path()), "0: ");

    // The dynamic linker exits with 1 for a library that is too old.
    install_command("exit 1");
    EXPECT_EQ(guard("routing_engine updn\n"), "0: ");
    // systemd keeps the line of a removed package until it is reloaded.
    std::filesystem::remove(installed.path() / "ibweave");
    EXPECT_EQ(guard("routing_engine updn\n"), "0: ");
}

TEST_F(AtOpenSmsStart, LidsThatAnLmcWouldMoveAreAnnounced) {
    const std::string lmc = routes_with_ibweave + "event_plugin_options ibweave.lmc=";
    live->start_sm_and_wait({.options = "ibweave.lmc=1"});
    live->stop_sm();
    for (const char* harmless : {"0", "1", "auto"}) EXPECT_EQ(guard(lmc + harmless), "0: ");
    EXPECT_THAT(guard(routes_with_ibweave + "lmc 2"), HasSubstr("LMC 2 moves"));
    EXPECT_THAT(guard(lmc + "1\nreassign_lids TRUE"), HasSubstr("reassign_lids moves"));
    EXPECT_THAT(guard(lmc + "2"),
                StartsWith("0: ibweave: warning: LMC 2 moves the LIDs of up to 8 of 14 ports"));

    const auto before = lids_on_ports();
    live->start_sm_and_wait({.options = "ibweave.lmc=0"});
    EXPECT_EQ(lids_on_ports(), before);
    live->stop_sm();
    live->start_sm_and_wait({.options = "ibweave.lmc=2"});
    EXPECT_NE(lids_on_ports(), before);
}

}  // namespace

}  // namespace ibweave::testing
