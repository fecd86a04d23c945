// The sick switches that other tests rely on, as stock OpenSM meets them.

#include <csignal>

#include "opensm/wire_fixture.hpp"

namespace ibweave::testing {

namespace {

using namespace std::chrono_literals;

class SickSwitch : public OnTheWire {
protected:
    static constexpr SwitchIndex patient = 5;

    void SetUp() override {
        start({"torus", "3,3"},
              recorded({.extra = "sweep_on_trap FALSE", .engine = "minhop", .plugins = "(null)"}),
              0);
    }

    /// Every switch has to forget a LID then.
    void lose_a_host() {
        live->change("Unlink " + host(2));
        live->sm().signal(SIGHUP);
    }

    /// The first that a sick switch has spoilt.
    WireRecord await_spoilt_answer() const {
        WireRecord spoilt;
        EXPECT_TRUE(eventually([&] {
            return std::ranges::any_of(live->packets(), [&](auto packet) {
                spoilt = packet;
                return !packet.is_sent && (packet.has_timed_out || packet.is_void);
            });
        }));
        return spoilt;
    }

    bool has_changed(SwitchIndex at) const {
        const Lid lid = whole->endpoints()[hosts_of(*whole)[2]].lid;
        return on_switches().lfts.entry(at, lid) != installed->lfts.entry(at, lid);
    }

    bool is_recorded_as_written(SwitchIndex at) const {
        return std::ranges::any_of(applied_writes(), [&](const WireRecord& write) {
            return Guid{write.node_guid} == whole->switches()[at].guid && write.is_about_an_lft();
        });
    }

    void expect_spoilt_write(Sickness sickness, bool times_out, bool is_applied) {
        make_sick(patient, sickness);
        lose_a_host();
        EXPECT_EQ(await_spoilt_answer().has_timed_out, times_out);
        EXPECT_EQ(has_changed(patient), is_applied);
        EXPECT_EQ(is_recorded_as_written(patient), is_applied);
        heal(patient);
        settle();
        EXPECT_TRUE(has_changed(patient));
    }
};

TEST_F(SickSwitch, ADeafOneAppliesNothing) {
    expect_spoilt_write(Sickness::deaf_to(Sickness::lft), true, false);
}

TEST_F(SickSwitch, AMuteOneAppliesWhatItDoesNotAnswer) {
    expect_spoilt_write(Sickness::mute_on(Sickness::lft), true, true);
}

TEST_F(SickSwitch, ABusyOneAnswersAndAppliesNothing) {
    expect_spoilt_write(Sickness::busy_for(Sickness::lft, Sickness::sets), false, false);
}

TEST_F(SickSwitch, OneThatFallsSilentAmongTheWritesIsForgottenByTheSmAlone) {
    make_sick(patient, Sickness::silent().from_lft_write(1));
    settle();
    EXPECT_THAT(live->log(), Not(HasSubstr("Removed port")));
    lose_a_host();
    EXPECT_TRUE(await_spoilt_answer().has_timed_out);
    live->sm().signal(SIGHUP);
    live->await_log(fmt::format("Removed port with GUID:{:#018x}",
                                number(whole->switches()[patient].port_guid)));
    EXPECT_EQ(live->discover().switch_count(), whole->switch_count());
    EXPECT_FALSE(has_changed(patient));
}

TEST_F(SickSwitch, ALossIsReportedLateAndHoldsUpNoOtherAnswer) {
    live->delay_losses(1h);
    make_sick(patient, Sickness::deaf_to(Sickness::lft));
    lose_a_host();
    EXPECT_TRUE(eventually([&] { return applied_writes().size() >= whole->switch_count() - 1; }));
    live->client({"sminfo"});
    EXPECT_THAT(live->log(), Not(HasSubstr("IB_TIMEOUT")));
}

TEST_F(SickSwitch, ALateLossIsReportedInTheEnd) {
    live->delay_losses(hardware_timeout);
    make_sick(patient, Sickness::deaf_to(Sickness::lft));
    lose_a_host();
    const WireRecord loss = await_spoilt_answer();
    live->await_log("IB_TIMEOUT");
    EXPECT_GE(std::chrono::steady_clock::now() - loss.time, hardware_timeout);
}

}  // namespace

}  // namespace ibweave::testing
