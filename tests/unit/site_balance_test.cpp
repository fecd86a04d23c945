// Fresh routings of the cabling that sites build.

#include <fmt/format.h>

#include "harness/history.hpp"
#include "harness/sites.hpp"
#include "metrics/balance.hpp"
#include "metrics/traffic.hpp"
#include "topology/generate/recipe.hpp"
#include "unicast/general/general_engine.hpp"
#include "unicast/tree/tree_engine.hpp"

namespace ibweave::testing {

namespace {

struct SiteFigures {
    SiteFigures(const OfflineSubnet& subnet, const Lfts& tables)
        : balance(measure_balance(subnet.last().scene().request, tables)),
          bandwidth(sample_bandwidth(subnet.last().scene().request, tables)) {}
    explicit SiteFigures(const OfflineSubnet& subnet)
        : SiteFigures(subnet, subnet.unicast().lfts) {}

    double above_bound() const { return balance.highest_load / balance.load_lower_bound; }

    Balance balance;
    double bandwidth;
};

/// The cables of the first `count` top switches run at `rate`.
Inventory with_slow_tops(Inventory tree, unsigned levels, unsigned count, std::string_view rate) {
    const auto is_slow = [&](const SwitchPort& end) {
        const std::string& name = tree.switches[end.owner].description;
        return name >= fmt::format("L{}-", levels) &&
               name < fmt::format("L{}-{:05}", levels, count);
    };
    for (Cable& cable : tree.cables) {
        if (is_slow(cable.one_end) || is_slow(cable.other_end)) cable.rate = parse_rate(rate);
    }
    return tree;
}

}  // namespace

TEST(SiteBalance, DirectorsAndSparseSpinesAreNearTheBound) {
    const std::vector<std::pair<Recipe, double>> bandwidths{
        {{"director", {"36", "9", "2", "shifted"}}, 0.54},
        {{"director", {"18", "9", "1", "shifted"}}, 0.38},
        {{.shape = "sparse", .sizes = {"36", "12", "8", "12"}, .damage = {.dead_links = 17}}, 0.42},
        {{"sparse", {"17", "8", "7", "14"}}, 0.40},
        {{.shape = "mport", .sizes = {"36", "2"}, .damage = {.dead_links = 130, .seed = 2}}, 0.50}};
    for (const auto& [recipe, bandwidth] : bandwidths) {
        const SiteFigures figures(*routed(generate_fabric(recipe)));
        EXPECT_LT(figures.above_bound(), 1.15) << command_for(recipe);
        EXPECT_GT(figures.bandwidth, bandwidth) << command_for(recipe);
    }
}

TEST(SiteBalance, SmallSitesDoNotPayForTheShortcutsOfLargeOnes) {
    const std::vector<std::pair<std::uint64_t, unsigned>> most_routes{
        {32, 128}, {49, 251}, {87, 855}, {91, 288}, {116, 1962}};
    for (const auto& [seed, routes] : most_routes) {
        const SiteFabric site = draw_site(seed, 700);
        EXPECT_LE(SiteFigures(*routed(site.inventory)).balance.most_routes, routes) << site.command;
    }
}

TEST(SiteBalance, EmptyPortsCostTheRunningHostsNothing) {
    for (const unsigned ports : {0U, 8U, 36U}) {
        const SiteFigures figures(
            *routed(generate_fabric({.shape = "pair", .sizes = {"2", "2", "2"}, .ports = ports})));
        EXPECT_EQ(figures.balance.most_routes, 2U) << ports;
        EXPECT_EQ(figures.bandwidth, 1) << ports;
    }
}

TEST(SiteBalance, AnUnevenRingLeavesDimensionOrderAndKeepsItsEngine) {
    History history(generate_fabric({"ring", {"3,3,1,1", "1"}}));
    EXPECT_EQ(history.emulator.subnet().last().lfts().engine->name(), "general");
    EXPECT_LE(history.first.most_routes, 10U);
    EXPECT_EQ(history.change({}).rewrites.entries, 0U);
    EXPECT_EQ(routed(generate_fabric({"hypercube", {"4", "2"}}))->last().lfts().engine->name(),
              "dor");
}

/// Flows between the islands are throttled by the one cable whatever else they meet.
TEST(SiteBalance, FlowsWithinAnIslandAreKeptApartFromThoseThatLeaveIt) {
    const auto subnet = routed(generate_fabric({"islands", {"2", "1", "cores", "8,6", "1,6"}}));
    const Request& request = subnet->last().scene().request;
    const SiteFigures by_loads(*subnet, route_general(request, Effort::FirstDraft).lfts);
    EXPECT_EQ(SiteFigures(*subnet).balance.most_routes, 48U * 48);
    EXPECT_GT(SiteFigures(*subnet).bandwidth, 1.1 * by_loads.bandwidth);
}

TEST(SiteBalance, LargeIslandsAreTunedToo) {
    const auto subnet = routed(generate_fabric({"islands", {"2", "4", "leaves", "16,20", "1,8"}}));
    const Request& request = subnet->last().scene().request;
    ASSERT_FALSE(is_quick_to_balance(request));
    const SiteFigures by_loads(*subnet, route_general(request, Effort::FirstDraft).lfts);
    EXPECT_GT(SiteFigures(*subnet).bandwidth, 1.05 * by_loads.bandwidth);
}

TEST(SiteBalance, ALargeDirectorsFirstDraftHasTheBetterDescents) {
    const auto subnet = routed(generate_fabric({"director", {"36", "9", "2", "random"}}));
    const Draft draft = draft_by_levels(subnet->last().scene().request);
    EXPECT_FALSE(draft.has_main_paths);
    EXPECT_NE(draft.updown->paths.descents(), Descents::All);
    EXPECT_LT(draft.peak(), 1.1 * 630);
    EXPECT_EQ(draft.loads, count_loads(*draft.updown, draft.lfts, Workers(1)));
}

/// One flow on each link is the best that a shift can get, and gives FDR a load of 1.83.
TEST(SiteBalance, SomewhatSlowerSpinesCarryTheirFullShare) {
    for (const auto& [tree, levels, slow] :
         {std::tuple(mport(36, 2), 2U, 6U), {mport(20, 2), 2U, 1U}, {mport(8, 3), 3U, 4U}}) {
        const auto subnet = routed(with_slow_tops(tree, levels, slow, "4xFDR"));
        const Request& request = subnet->last().scene().request;
        const TrafficFigures ours = measure_traffic(request, subnet->unicast().lfts);
        const Lfts weighed = route_tree(request, Effort::FirstDraft).lfts;
        EXPECT_LT(ours.shift_worst_load, 1.84) << slow;
        EXPECT_GT(ours.weighted_bandwidth, measure_traffic(request, weighed).weighted_bandwidth);
        EXPECT_NEAR(subnet->unicast().load.peak, SiteFigures(*subnet).balance.highest_load, 0.01);
    }
}

TEST(SiteBalance, VerySlowLinksAreSpared) {
    Inventory one_bad_cable = with_slow_tops(mport(20, 2), 2, 3, "4xFDR");
    one_bad_cable.cables.back().rate = parse_rate("4xSDR");
    for (const Inventory& tree : {with_slow_tops(mport(20, 2), 2, 2, "4xSDR"), one_bad_cable})
        EXPECT_LT(SiteFigures(*routed(tree)).above_bound(), 1.3);
}

TEST(SiteBalance, AWarningSaysWhenTheBestIsFarAboveTheBound) {
    const auto warning = Contains(HasSubstr("times the lower bound of"));
    History torus(grid({12, 12}, true));
    EXPECT_GT(torus.first.most_routes, 2 * torus.first.lower_bound);
    EXPECT_THAT(torus.first.warnings, warning);
    EXPECT_THAT(torus.play({}).warnings, IsEmpty());
    EXPECT_THAT(History(mport(8, 3, {.dead_links = 30})).first.warnings, IsEmpty());
}

/// A quick part of `scripts/benchmark --search`, with our own plainer routings as the rivals.
TEST(SiteBalance, NoOtherEngineWinsOnSeededSites) {
    std::vector<double> above_bound;
    for (std::uint64_t seed = 1; seed <= 64; ++seed) {
        const SiteFabric site = draw_site(seed, 150);
        SCOPED_TRACE(site.command);
        const auto subnet = routed(site.inventory);
        PlainJudge judge(subnet->fabric());
        judge.send_unicast(subnet->lids(), subnet->unicast().lfts);
        EXPECT_TRUE(judge.finds_all_sound());

        const SiteFigures ours(*subnet);
        const Request& request = subnet->last().scene().request;
        for (const UnicastRouting& other :
             {route_tree(request, Effort::FirstDraft), route_general(request, Effort::FirstDraft),
              plain_engine().route(request)}) {
            const SiteFigures theirs(*subnet, other.lfts);
            EXPECT_LE(ours.balance.highest_load, 1.1 * theirs.balance.highest_load);
            EXPECT_GE(ours.bandwidth, 0.98 * theirs.bandwidth);
        }
        above_bound.push_back(ours.above_bound());
    }
    std::ranges::sort(above_bound);
    EXPECT_LT(above_bound[above_bound.size() / 2], 1.06);
    EXPECT_LT(above_bound[above_bound.size() * 9 / 10], 1.7);
}

TEST(SiteBalance, TheSearchDoesNotDependOnTheThreads) {
    for (std::uint64_t seed = 1; seed <= 8; ++seed) {
        const SiteFabric site = draw_site(seed, 150);
        EXPECT_TRUE(routed(site.inventory, {.threads = 1})->unicast().lfts ==
                    routed(site.inventory, {.threads = 3})->unicast().lfts)
            << site.command;
    }
    const Inventory director = generate_fabric({"director", {"36", "9", "2", "shifted"}});
    EXPECT_TRUE(routed(director, {.threads = 1})->unicast().lfts ==
                routed(director, {.threads = 3})->unicast().lfts);
}

}  // namespace ibweave::testing
