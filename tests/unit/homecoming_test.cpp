// The tables after power-ons, after faults that break the order of the switches, and after long
// histories.

#include <sstream>

#include "formats/state/state_file.hpp"
#include "harness/episodes.hpp"
#include "harness/judged_history.hpp"
#include "support/sequences.hpp"
#include "topology/updown/order_steps.hpp"
#include "topology/updown/peeling.hpp"
#include "topology/updown/switch_ranks.hpp"

namespace ibweave::testing {

namespace {

/// The switches with one cable up or none, which hold the order of a tree together.
std::vector<SwitchIndex> pillars_of(const Fabric& fabric, const Ranks& rank) {
    std::vector<SwitchIndex> pillars = inverse_permutation(rank);
    std::erase_if(pillars, [&](SwitchIndex at) {
        return std::ranges::count_if(fabric.links_of(at), [&](const Link& link) {
                   return link.leads_to_switch() && rank[link.peer_switch] < rank[at];
               }) > 1;
    });
    return pillars;
}

}  // namespace

TEST(Homecoming, TheFirstTablesReturnAfterAPowerOnInWavesOrAnIsolatedSm) {
    const std::vector<std::pair<std::string, unsigned>> vls{
        {"mport 12 2", 1}, {"mport 4 3", 1},       {"hypercube 5 1", 1}, {"torus 6,6 1", 4},
        {"mesh 4,4 2", 1}, {"dragonfly 3 1 2", 1}, {"random 24 4 1", 1}};
    for (const auto& [shape, count] : vls) {
        for (unsigned seed = 1; seed <= 7; ++seed) {
            SCOPED_TRACE(fmt::format("{}, seed {}", shape, seed));
            Episode episode(recipe_of(shape, {.scramble = seed % 2 == 0, .seed = seed}),
                            {.vls = count, .threads = 1});
            const Homecoming end = leave_and_return(
                episode, seed == 1 ? episode.isolation() : episode.power_on(seed, seed));
            EXPECT_TRUE(end.has_first_tables);
            EXPECT_EQ(end.blanked, 0U);
        }
    }
}

TEST(Homecoming, NoStageThroughWaypointsDropsAPacketOrLoops) {
    std::size_t most_stages = 0;
    for (unsigned seed = 1; seed <= 6; ++seed) {
        Episode episode(recipe_of("random 24 4 1", {.seed = seed}), {.threads = 1});
        const std::vector<EventBatch> waves = episode.power_on(4, seed);
        episode.play({});
        episode.play(waves.front());
        for (const EventBatch& wave : std::span(waves).subspan(1)) {
            const RoutingState earlier = episode.emulator.subnet().state();
            episode.play(wave);
            const Findings findings = judge_stages(episode.emulator.subnet(), earlier);
            EXPECT_FALSE(findings.drops) << seed;
            most_stages = std::max(most_stages, findings.stages);
        }
    }
    EXPECT_GT(most_stages, 12U);
}

TEST(Homecoming, EachStepBetweenTwoOrdersLeavesEverySwitchAWayUp) {
    for (unsigned seed = 1; seed <= 20; ++seed) {
        const Fabric fabric(generate_fabric(recipe_of("random 30 3 1", {.seed = seed})));
        const SwitchGraph graph(fabric);
        const Ranks to = peel_ranks(graph, seed);
        const std::vector<CommonGround> steps = steps_between(fabric, graph, peel_ranks(graph), to);
        ASSERT_FALSE(steps.empty());
        EXPECT_TRUE(orient_alike(graph, steps.back().rank, to));
        for (const auto& [cables, rank] : steps) {
            for (SwitchIndex at = 0; at < rank.size(); ++at) {
                std::uint32_t earliest = no_index;
                for (const Bundle& bundle : cables.neighbours(at))
                    earliest = std::min(earliest, rank[bundle.peer]);
                EXPECT_TRUE(rank[at] == 0 || earliest < rank[at]) << seed;
            }
        }
    }
}

TEST(ColdStart, EndsWithinThreePercentOfAFreshRoutingsBandwidth) {
    for (const char* shape : {"mport 24 2", "mport 6 3", "hypercube 4 1", "dragonfly 3 1 2"}) {
        for (unsigned seed = 1; seed <= 3; ++seed) {
            Episode episode(recipe_of(shape), {.threads = 1});
            EXPECT_GE(power_on_cold(episode, 3 * seed, seed).share_of_bandwidth, 0.97) << shape;
            EXPECT_EQ(episode.blanked, 0U) << shape;
        }
    }
}

TEST(ColdStart, ThatCannotGetThereEndsWithTheAdviceToRebalance) {
    unsigned short_ones = 0;
    for (unsigned seed = 1; seed <= 6; ++seed) {
        Episode episode(recipe_of("torus 6,6 1"), {.vls = 4, .threads = 1});
        const ColdStart end = power_on_cold(episode, 6, seed);
        if (end.share_of_bandwidth >= 0.97) continue;
        ++short_ones;
        EXPECT_TRUE(end.advises_rebalance) << seed;
    }
    EXPECT_GT(short_ones, 0U);
}

TEST(NewUplinks, ThatComeOneByOneLeaveNoShiftCrowded) {
    Episode episode(recipe_of("fattree 16,16 1,8"));
    EXPECT_LE(shift_flows_after_new_uplinks(episode), 3U);
    EXPECT_EQ(episode.blanked, 0U);
}

TEST(BrokenOrder, OfATreeWithDeadCablesKeepsItsBalanceAndSurvivesARestart) {
    Episode episode(recipe_of("mport 16 3", {.dead_links = 20, .scramble = true}));
    episode.emulator.omit_advice();
    const double before = episode.play({}).peak_load;
    const OfflineSubnet& subnet = episode.emulator.subnet();
    std::optional<RoutingState> mended;
    for (const SwitchIndex at : pillars_of(episode.fabric, subnet.unicast().rank)) {
        if (episode.fabric.switches()[at].description.starts_with("L3")) continue;
        const Event loss{Event::Kind::SwitchDown, episode.fabric.link_index(at, management_port)};
        EXPECT_LE(episode.play({loss}).peak_load, 1.3 * before) << at;
        if (subnet.unicast().descents == Descents::SparingHosts) mended = subnet.state();
        episode.play(episode.emulated.restoration());
    }
    EXPECT_EQ(episode.blanked, 0U);
    ASSERT_TRUE(mended);
    std::stringstream file;
    write_state(file, *mended, mended->trees);
    EXPECT_TRUE(read_state(file, "state").state == *mended);
}

TEST(Soak, ADirectNetworkStaysNearAFreshRouting) {
    for (const char* shape : {"torus 5,5 2", "dragonfly 3 2 2", "random 24 4 2"}) {
        Episode episode(recipe_of(shape));
        const std::vector<double> ratios = drift_in_a_soak(episode, 40, 1);
        ASSERT_GT(ratios.size(), 20U);
        EXPECT_LE(std::ranges::max(ratios), 1.4) << shape;
        EXPECT_EQ(episode.blanked, 0U) << shape;
    }
}

}  // namespace ibweave::testing
