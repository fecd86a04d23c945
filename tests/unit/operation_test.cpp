// The parts of running a subnet that need no SM: damping, options, and the status and policy files.

#include <sys/resource.h>

#include <csignal>
#include <sstream>

#include "control/supervisor.hpp"
#include "formats/config/opensm_conf.hpp"
#include "formats/config/policy_edit.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/processes.hpp"
#include "harness/text.hpp"
#include "support/errors.hpp"

namespace ibweave::testing {

namespace {

using std::chrono::seconds;

class FlappingCable : public ::testing::Test {
protected:
    /// The seconds for which it is held, after `up` seconds in place and one without.
    long flap(seconds up) {
        damper.observe(whole, degraded, {}, seconds(5), now += up);
        damper.observe(degraded, whole, {}, seconds(5), now += seconds(1));
        return hold();
    }

    long hold() const {
        const auto held = damper.damped(now);
        return held.empty()
                   ? 0
                   : std::chrono::round<seconds>(held.begin()->second.release - now).count();
    }

    const Fabric whole{mport(4, 2)};
    const Fabric degraded{mport(4, 2, {.dead_links = 1})};
    FlapDamper damper;
    FlapDamper::Time now;
};

}  // namespace

TEST_F(FlappingCable, IsTrustedOnceAndThenHeldLongerEachTime) {
    for (const long expected : {0, 5, 12, 17}) EXPECT_EQ(flap(seconds(1)), expected);
    EXPECT_EQ(damper.damped(now + seconds(16)).size(), 1U);
    EXPECT_THAT(damper.damped(now + seconds(17)), IsEmpty());
    EXPECT_EQ(flap(seconds(100)), 220);
    EXPECT_EQ(flap(seconds(220 + 1801)), 0);
    for (int flaps = 0; flaps < 1000; ++flaps) flap(seconds(1));
    EXPECT_EQ(hold(), 3600);
}

TEST_F(FlappingCable, StaysOutFromItsThirdLossHoweverSlowItsRhythm) {
    for (const int period : {2, 66, 300, 1500}) {
        damper = {};
        EXPECT_EQ(flap(seconds(period)), 0);
        EXPECT_EQ(flap(seconds(period)), 5);
        for (int flaps = 2; flaps < 30; ++flaps) EXPECT_GT(flap(seconds(period)), period) << flaps;
    }
}

TEST_F(FlappingCable, IsNotDampedForFaultsThatAreFarApart) {
    for (int faults = 0; faults < 10; ++faults) EXPECT_EQ(flap(seconds(1801)), 0);
}

TEST_F(FlappingCable, CountsEvenIfNoSweepSawItDown) {
    const LinkIndex cable = cables_between_switches(whole).back();
    const CableEnds bounced{end_at(whole, cable), end_at(whole, whole.reverse(cable))};
    for (const long expected : {0, 5, 12}) {
        damper.observe(whole, whole, bounced, seconds(5), now += seconds(1));
        EXPECT_EQ(hold(), expected);
    }
}

TEST(PoorCables, AreUsedOnlyIfHostsNeedThem) {
    const Fabric fabric(mport(4, 2));
    const auto uplinks_in_service = [&](const CableEnds& poor) {
        OfflineSubnet subnet({}, fail_on_log);
        subnet.intent.damped = poor;
        subnet.sweep(fabric);
        return std::ranges::count_if(cables_between_switches(fabric), [&](LinkIndex cable) {
            return subnet.last().scene().usable.has_cable(cable);
        });
    };
    const Guid leaf = fabric.switches().front().guid;
    EXPECT_EQ(uplinks_in_service({{leaf, Port{3}}}), 7);
    EXPECT_EQ(uplinks_in_service({{leaf, Port{3}}, {leaf, Port{4}}}), 8);
}

TEST(OpenSmConf, IsReadAsOpenSmReadsIt) {
    std::istringstream text(
        "# event_plugin_name other\n  event_plugin_name\tibweave osmeventplugin # both\r\n"
        "lmc 1\nlmc 2\nevent_plugin_options \"a=1 b\"\nlfts_file x\nlfts_file (null)\n\xff\n\nqos");
    EXPECT_EQ(read_opensm_conf(text, "conf"),
              (OpenSmConf{{"event_plugin_name", "ibweave osmeventplugin"},
                          {"lmc", "2"},
                          {"event_plugin_options", "a=1 b"}}));
}

TEST(StatusFile, TheSampleOpensWhole) {
    const std::string text = sample("status-1/ibweave.status");
    std::istringstream input(text);
    const Status status = read_status(input, "sample");
    EXPECT_EQ(status.state, Status::State::InCharge);
    EXPECT_EQ(status.drains.at(0).state, "drained");
    EXPECT_EQ(status.damped.at(0).flaps, 1U);
    EXPECT_EQ(status.errors.at(0).code, 203U);
    std::ostringstream output;
    write_status(output, status);
    EXPECT_EQ(output.str(), text);
}

TEST(StatusBoard, KeepsEachMessageWhileItHolds) {
    StatusBoard board("plugin");
    const auto codes_after_sweep = [&](bool has_changed) {
        board.end_sweep(has_changed);
        const Status status = board.status();
        std::vector<std::uint64_t> codes;
        for (const auto* list : {&status.advice, &status.errors}) {
            for (const Status::Message& message : *list) codes.push_back(message.code);
        }
        return codes;
    };
    for (const Notice notice :
         {Notice::Information, Notice::LidsMoved, Notice::RoutesWait, Notice::OptionIgnored})
        board.note(notice, "text");
    EXPECT_THAT(codes_after_sweep(true), ElementsAre(112, 135, 203));
    EXPECT_THAT(codes_after_sweep(false), ElementsAre(135, 203));
    EXPECT_THAT(codes_after_sweep(true), ElementsAre(203));
}

TEST(StatusFile, AStandbyInItsMastersDirectoryTakesTheFileOnlyWhenThatIsGone) {
    const Scratch scratch;
    std::optional<StatusFile> master(std::in_place, scratch.path());
    StatusFile standby(scratch.path());
    master->write({.writer = "first"}, Guid{1});
    standby.write({.writer = "second"}, Guid{2});
    EXPECT_EQ(look_up_status(scratch.path()).writer, "first");
    EXPECT_EQ(look_up_status(scratch.path(), Guid{2}).writer, "second");
    master.reset();
    EXPECT_EQ(look_up_status(scratch.path()).state, Status::State::Killed);
    standby.write({.writer = "second"}, Guid{2});
    EXPECT_EQ(look_up_status(scratch.path()).writer, "second");
    EXPECT_EQ(look_up_status(scratch.path(), Guid{2}).writer, "second");
    EXPECT_EQ(look_up_status(scratch.path(), Guid{1}).state, Status::State::Unknown);
}

TEST(StatusFile, OneThatAFullDiskKeepsOutOfDatePromisesNothing) {
    const Scratch scratch;
    StatusFile file(scratch.path());
    const Status undrained{.state = Status::State::InCharge};
    file.write({.state = Status::State::InCharge, .drains = {{"spine", "drained"}}}, Guid{1});
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit no_room{0, usual.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &no_room);
    const std::string error = thrown<InputError>([&] { file.write(undrained, Guid{1}); });
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_THAT(error, HasSubstr("cannot write"));
    const Status meanwhile = look_up_status(scratch.path());
    EXPECT_EQ(meanwhile.state, Status::State::Stalled);
    EXPECT_THAT(meanwhile.drains, IsEmpty());
    file.write(undrained, Guid{1});
    EXPECT_EQ(look_up_status(scratch.path()).state, Status::State::InCharge);
}

TEST(PolicyEdit, KeepsAllElseAndLeavesABadFileAlone) {
    namespace fs = std::filesystem;
    const Scratch scratch;
    const auto add = [&](const std::string& name) {
        edit_drains(scratch.path() / "link", [&](Words& drains) { drains.push_back(name); });
    };
    const auto policy = [&] {
        std::istringstream input(scratch.read("policy"));
        return read_policy(input, "policy");
    };
    scratch.write("policy", "\xEF\xBB\xBF" + sample("version-1/policy.json"));
    fs::create_symlink("policy", scratch.path() / "link");
    fs::permissions(scratch.path() / "policy", fs::perms::owner_all);
    Policy expected = policy();
    expected.drains = {"a \"quoted\" name", "leaf:3"};
    for (const std::string& name : expected.drains) add(name);
    EXPECT_TRUE(policy() == expected);
    EXPECT_EQ(fs::status(scratch.path() / "policy").permissions(), fs::perms::owner_all);

    EXPECT_THAT(thrown<InputError>([&] { add("\xff"); }), HasSubstr("not UTF-8"));
    scratch.write("policy", "{\n\"drain\": 1}");
    EXPECT_THAT(thrown<InputError>([&] { add("x"); }), HasSubstr("link:2: "));
    EXPECT_EQ(scratch.read("policy"), "{\n\"drain\": 1}");
}

TEST(StatusFile, AMasterGoesBeforeAStandbyWhichPromisesNothing) {
    const Scratch scratch;
    StatusFile first(scratch.path());
    StatusFile second(scratch.path());
    first.write({.state = Status::State::Standby, .drains = {{"spine", "drained"}}}, Guid{1});
    second.write({.state = Status::State::InCharge, .drains = {{"spine", "drained"}}}, Guid{2});
    EXPECT_EQ(look_up_status(scratch.path()).drains.size(), 1U);
    EXPECT_EQ(look_up_status(scratch.path(), Guid{1}).drains.size(), 0U);
}

}  // namespace ibweave::testing
