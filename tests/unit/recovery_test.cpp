// The unicast balance after cables have come or returned, and after a rebalance.

#include <sstream>

#include "formats/state/state_file.hpp"
#include "formats/topology/topology_file.hpp"
#include "harness/history.hpp"
#include "harness/sites.hpp"
#include "harness/text.hpp"
#include "metrics/quality.hpp"
#include "topology/generate/recipe.hpp"
#include "unicast/general/general_engine.hpp"

namespace ibweave::testing {

namespace {

Quality quality_now(const OfflineSubnet& subnet) {
    return measure_quality(subnet.last().scene().request, subnet.unicast().lfts);
}

Step sweep_to(Emulator& emulator, const Inventory& inventory, bool rebalances = false) {
    if (rebalances) emulator.subnet().intent.rebalance = true;
    return emulator.sweep({inventory}, {}, Fabric(inventory));
}

bool advises_rebalance(const Step& step) {
    return ::testing::Value(step.warnings, Contains(HasSubstr("a rebalance would lower the load")));
}

/// A fabric of tests/samples, and an emulator that starts from its state.
struct SampledSubnet {
    explicit SampledSubnet(const std::string& folder) {
        std::istringstream dump(sample(folder + "/fabric.topo"));
        std::istringstream stored(sample(folder + "/ibweave.state"));
        inventory = read_topology(dump, "dump");
        state = read_state(stored, "state").state;
        PreviousRun previous{.state = state};
        const Fabric fabric(inventory);
        for (const auto& [destination, column] : state.installed.columns) {
            const Link& last =
                fabric.links_of(std::get<0>(destination))[number(std::get<1>(destination))];
            previous.records[fabric.endpoints()[last.peer_endpoint].guid] = {column.lid, 1};
        }
        emulator.emplace(Settings{}, std::nullopt, std::move(previous));
    }

    Inventory inventory;
    RoutingState state;
    std::optional<Emulator> emulator;
};

}  // namespace

TEST(Recovery, CablesThatThePlanNeverKnewAreUsedAsInAFreshRouting) {
    for (std::uint64_t seed = 1; seed <= 6; ++seed) {
        const Inventory whole = mport(24, 2, {.scramble = true, .seed = seed});
        Emulator emulator({}, std::nullopt);
        sweep_to(emulator, mport(24, 2, {.dead_links = 100, .scramble = true, .seed = seed}));
        const Step step = sweep_to(emulator, whole);
        const Quality fresh = quality_now(*routed(whole));
        EXPECT_LE(step.peak_load, 1.15 * fresh.peak_load) << seed;
        EXPECT_GE(quality_now(emulator.subnet()).bandwidth, 0.85 * fresh.bandwidth) << seed;
        EXPECT_EQ(total_of(step.transition.value().stages).blanked, 0U) << seed;
    }
}

TEST(Recovery, SoAreCablesThatComeOneByOne) {
    Emulator emulator({}, std::nullopt);
    for (unsigned dead = 25; dead-- > 0;) sweep_to(emulator, mport(12, 2, {.dead_links = dead}));
    EXPECT_TRUE(quality_now(emulator.subnet())
                    .is_within(slightly_more, quality_now(*routed(mport(12, 2)))));
}

TEST(Recovery, OneNewCableMovesFewRoutes) {
    Emulator emulator({}, std::nullopt);
    sweep_to(emulator, mport(24, 2, {.dead_links = 1}));
    EXPECT_LT(sweep_to(emulator, mport(24, 2)).transition.value().rewrites.entries, 36U * 324 / 50);
}

TEST(Recovery, ARebalanceIsAdvisedWhenItIsClearlyBetterAndIsNeverWorse) {
    unsigned advised = 0;
    unsigned refused = 0;
    for (std::uint64_t seed = 1; seed <= 24; ++seed) {
        const SiteFabric site = draw_site(seed, 80);
        SCOPED_TRACE(site.command);
        History history(site.inventory);
        const std::vector<EventBatch> batches = random_history(history.emulated, 9, seed);
        if (!leaves_a_switch(history.emulated, batches)) continue;
        for (const EventBatch& batch : std::span(batches).first(batches.size() - 1)) {
            const Step step = history.play(batch);
            const OfflineSubnet& subnet = history.emulator.subnet();
            if (step.transition.value().rewrites.entries == 0 || !subnet.last().lfts().repaired ||
                step.peak_load <= subnet.fabric().host_count())
                continue;
            const double fresh = quality_now(*routed(inventory_of(subnet.fabric()))).peak_load;
            EXPECT_EQ(advises_rebalance(step), step.peak_load > 1.2 * fresh);
            advised += advises_rebalance(step) ? 1 : 0;
        }
        const Quality before = quality_now(history.emulator.subnet());
        const Step step = history.play({{Event::Kind::Rebalance}});
        EXPECT_LE(step.peak_load, slightly_more * before.peak_load);
        EXPECT_FALSE(quality_now(history.emulator.subnet()).is_worse_than(before));
        if (!::testing::Value(step.warnings, Contains(HasSubstr("are not rebalanced")))) continue;
        ++refused;
        EXPECT_EQ(step.transition.value().rewrites.entries, 0U);
    }
    EXPECT_GT(advised, 0U);
    EXPECT_GT(refused, 0U);
}

TEST(Recovery, OneNewCableOnADirectNetworkBlanksNothing) {
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
        Recipe recipe{.shape = "random",
                      .sizes = {"40", "4", "4"},
                      .damage = {.dead_links = 1, .seed = seed}};
        Emulator emulator({}, std::nullopt);
        sweep_to(emulator, generate_fabric(recipe));
        recipe.damage.dead_links = 0;
        const Transition change = sweep_to(emulator, generate_fabric(recipe)).transition.value();
        EXPECT_GT(change.rewrites.entries, 0U) << seed;
        EXPECT_EQ(total_of(change.stages).blanked, 0U) << seed;
    }
}

TEST(Quality, AWorseFigureIsExcusedOnlyByALargeGainInTheOther) {
    const Quality kept{1000, 0.5};
    EXPECT_FALSE(kept.is_worse_than(kept));
    EXPECT_TRUE((Quality{1001, 0.54}).is_worse_than(kept));
    EXPECT_FALSE((Quality{1050, 0.6}).is_worse_than(kept));
    EXPECT_TRUE((Quality{1150, 0.9}).is_worse_than(kept));
    EXPECT_TRUE((Quality{900, 0.48}).is_worse_than(kept));
    EXPECT_FALSE((Quality{800, 0.48}).is_worse_than(kept));
}

TEST(Recovery, TablesAtTheBoundThatLackBandwidthAreRebalancedOnAdvice) {
    const Inventory islands = generate_fabric({"islands", {"2", "1", "cores", "4,4,3", "1,4,4"}});
    struct FirstDraftEngine : Engine {
        FirstDraftEngine() : Engine({.name = "general"}) {}
        UnicastRouting route(const Request& request) const override {
            return route_general(request, Effort::FirstDraft);
        }
        Suitability suitability(const Request&, const UnicastState*) const override {
            return {true};
        }
    } const first_draft;
    OfflineSubnet earlier({}, fail_on_log, {}, {{&first_draft}});
    earlier.sweep(Fabric(islands));
    Emulator emulator({}, std::nullopt, {.state = earlier.state()});
    const Step kept = sweep_to(emulator, islands);
    EXPECT_EQ(kept.most_routes, kept.lower_bound);
    EXPECT_THAT(kept.warnings, ElementsAre(HasSubstr("a rebalance would raise the bandwidth")));
    sweep_to(emulator, islands, true);
    EXPECT_GT(quality_now(emulator.subnet()).bandwidth, 1.2 * quality_now(earlier).bandwidth);
}

TEST(Recovery, AnyFabricThatIsWholeAgainHasItsFirstTablesOrSaysThatRoutesWait) {
    const std::vector<std::pair<Recipe, unsigned>> vls{{{"dragonfly", {"4", "2", "2"}}, 1},
                                                       {{"dragonfly", {"3", "1", "2"}}, 3},
                                                       {{"dragonfly+", {"3", "3", "2", "2"}}, 1},
                                                       {{"random", {"24", "4", "2"}}, 1},
                                                       {{"torus", {"5,5"}}, 1},
                                                       {{"mesh", {"4,4", "2"}}, 1},
                                                       {{"ring", {"3,3,1,1", "2"}}, 1},
                                                       {{"sparse", {"17", "8", "7", "4"}}, 1}};
    for (const auto& [recipe, count] : vls) {
        SCOPED_TRACE(command_for(recipe));
        History history(generate_fabric(recipe), 0, {.vls = count});
        const Lfts first = history.tables();
        const std::vector<LinkIndex> cables = cables_between_switches(history.fabric);
        for (std::size_t index = 0; index < cables.size(); index += 1 + cables.size() / 12) {
            history.play({{Event::Kind::LinkDown, cables[index]}});
            history.restore();
            ASSERT_TRUE(history.tables() == first) << index;
        }
        Step last;
        for (const EventBatch& batch : random_history(history.emulated, 20, 1))
            last = history.play(batch);
        EXPECT_NE(history.tables() == first, waits(last));
    }
}

TEST(Recovery, PoorTablesOfVersionOneStayUntilTheAdvisedRebalance) {
    SampledSubnet sampled("version-1-sparse");
    const Step kept = sweep_to(*sampled.emulator, sampled.inventory);
    EXPECT_EQ(kept.transition.value().rewrites.entries, 0U);
    EXPECT_TRUE(advises_rebalance(kept));
    EXPECT_LT(2 * sweep_to(*sampled.emulator, sampled.inventory, true).most_routes,
              kept.most_routes);
}

TEST(Recovery, AStateOfVersionTwoOpensWhole) {
    SampledSubnet sampled("version-2");
    EXPECT_EQ(sampled.state.installed.descents, Descents::Needed);
    const Step kept = sweep_to(*sampled.emulator, sampled.inventory);
    EXPECT_EQ(kept.transition.value().rewrites.entries, 0U);
    EXPECT_THAT(kept.warnings, IsEmpty());
}

}  // namespace ibweave::testing
