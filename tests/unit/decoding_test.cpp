#include "control/options.hpp"
#include "fabric/rate.hpp"
#include "harness/expectations.hpp"

namespace ibweave::testing {

namespace {

struct Wire {
    std::uint8_t width = 2;
    std::uint8_t speed = 4;
    std::uint8_t extended = 0;
    std::uint8_t extended_2 = 0;
    std::uint8_t capabilities = 0xC0;    ///< Extended speeds, and a second mask.
    std::uint8_t capabilities_2 = 0x08;  ///< The second field of extended speeds.
    bool fdr10 = false;
};

/// The neighbouring bits are all set, so that a field read too wide shows.
std::string decoded(const Wire& wire) {
    PortInfo port{};
    port[31] = wire.width;
    port[35] = static_cast<std::uint8_t>(wire.speed << 4 | 0x0F);
    port[56] = static_cast<std::uint8_t>(wire.extended_2 << 5 | 0x9F);
    port[62] = static_cast<std::uint8_t>(wire.extended << 4 | 0x0F);
    PortInfo port_zero{};
    port_zero[22] = wire.capabilities;
    port_zero[60] = wire.capabilities_2;
    return to_string(decode_rate(port, port_zero, wire.fdr10));
}

}  // namespace

TEST(PortInfo, GivesEveryRateFromSdrToXdr) {
    EXPECT_EQ(decoded({.width = 1, .speed = 1}), "1xSDR");
    EXPECT_EQ(decoded({.width = 4, .speed = 2}), "8xDDR");
    EXPECT_EQ(decoded({.width = 8}), "12xQDR");
    EXPECT_EQ(decoded({.fdr10 = true}), "4xFDR10");
    EXPECT_EQ(decoded({.extended = 1, .fdr10 = true}), "4xFDR");
    EXPECT_EQ(decoded({.extended = 2}), "4xEDR");
    EXPECT_EQ(decoded({.width = 16, .extended = 4}), "2xHDR");
    EXPECT_EQ(decoded({.extended = 8}), "4xNDR");
    EXPECT_EQ(decoded({.extended = 8, .extended_2 = 1}), "4xXDR");
}

TEST(PortInfo, FieldsCountOnlyIfTheNodeSupportsThem) {
    EXPECT_EQ(decoded({.extended = 8, .extended_2 = 1, .capabilities_2 = 0}), "4xNDR");
    EXPECT_EQ(decoded({.extended = 8, .extended_2 = 1, .capabilities = 0x40}), "4xNDR");
    EXPECT_EQ(decoded({.extended = 8, .capabilities = 0}), "4xQDR");
}

TEST(PortInfo, AFutureRateIsUnknownRatherThanSlow) {
    EXPECT_EQ(decoded({.extended_2 = 2}), "4x???");
    EXPECT_EQ(decoded({.extended = 3}), "4x???");
    EXPECT_EQ(decoded({.width = 32, .extended = 2}), "??EDR");
}

TEST(PluginOptions, TakeTheirOwnWordsAndLogTheBadOnes) {
    std::vector<std::string> log;
    const auto [settings, policy_file, jobs_file, stage_pause, flap_hold, steer_paths,
                multicast_level, rejoin_time, trap_repair] =
        parse_plugin_options(
            "ibweave.multicast-sl=5 --other=1 ibweave.policy=/etc/a=b.json ibweave.steer-paths=1  "
            "ibweave.engine=mlid\tibweave.lmc=auto ibweave.renumber=1 "
            "ibweave.ignore-speeds=1 ibweave.keep-trees=0 ibweave.stage-pause=20 "
            "ibweave.stage-pause=4 ibweave.flap-hold=0 ibweave.rejoin-time=7 ibweave.trap-repair=0 "
            "ibweave.lanes=2 ibweave.vls=4 ibweave.threads=3 ibweave.threads=0 ibweave.colour=red "
            "ibweave.lmc",
            [&](Notice, const std::string& line) { log.push_back(line); });
    EXPECT_EQ(settings.engine, "mlid");
    EXPECT_EQ(settings.lmc.kind, LmcRequest::Kind::Automatic);
    EXPECT_TRUE(settings.renumber && settings.ignore_speeds && !settings.keep_trees);
    EXPECT_EQ(stage_pause, std::chrono::milliseconds(20));
    EXPECT_FALSE(trap_repair);
    EXPECT_EQ(flap_hold.count(), 0);
    EXPECT_EQ(rejoin_time.count(), 7);
    EXPECT_EQ(settings.threads, 3U);
    EXPECT_EQ(settings.vls, 4U);
    EXPECT_EQ(policy_file, "/etc/a=b.json");
    EXPECT_TRUE(steer_paths);
    EXPECT_EQ(multicast_level, 5);
    EXPECT_THAT(log, ElementsAre(HasSubstr("stage-pause=4"), HasSubstr("threads=0"),
                                 HasSubstr("unknown key"), HasSubstr("0 to 7")));
}

}  // namespace ibweave::testing
