// The unicast balance after cables have come or returned, and after a rebalance.

#include <sstream>

#include "formats/state_file.hpp"
#include "formats/topology_file.hpp"
#include "harness/history.hpp"
#include "harness/sites.hpp"
#include "harness/text.hpp"
#include "metrics/quality.hpp"
#include "topology/recipe.hpp"
#include "unicast/general_engine.hpp"

namespace ibweave::testing {

namespace {

Quality quality_now(const Subnet& subnet) {
    return measure_quality(subnet.fabric(), subnet.lids(), subnet.unicast().tables, false,
                           Workers());
}

Step sweep_to(Emulator& emulator, const Inventory& inventory, Renewal renewal = Renewal::Repair) {
    return emulator.sweep({inventory}, {}, Fabric(inventory), renewal);
}

bool advises_rebalance(const Step& step) {
    return ::testing::Value(step.warnings, Contains(HasSubstr("a rebalance would lower the load")));
}

/// A fabric of tests/samples, and an emulator that starts from its state.
struct SampledSubnet {
    explicit SampledSubnet(const std::string& folder) {
        std::istringstream dump(sample(folder + "/fabric.topo"));
        std::istringstream state(sample(folder + "/ibweave.state"));
        inventory = read_topology(dump, "dump");
        memory = read_state(state, "state").memory;
        Legacy legacy{.memory = memory};
        const Fabric fabric(inventory);
        for (const auto& [destination, column] : memory.installed.columns) {
            const Link& last =
                fabric.links_of(std::get<0>(destination))[number(std::get<1>(destination))];
            legacy.records[fabric.endpoints()[last.peer_endpoint].guid] = {column.lid, 1};
        }
        emulator.emplace(Settings{}, std::nullopt, std::move(legacy));
    }

    Inventory inventory;
    Memory memory;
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
        EXPECT_NE(step.transition.value().safety, MixSafety::Unsafe) << seed;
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
        const std::vector<Moment> moments = random_history(history.world, 9, seed);
        if (!leaves_a_switch(history.world, moments)) continue;
        for (const Moment& moment : std::span(moments).first(moments.size() - 1)) {
            const Step step = history.play(moment);
            const Subnet& subnet = history.emulator.subnet();
            if (step.transition.value().rewrites.entries == 0 || !subnet.repaired() ||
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

TEST(Recovery, OneNewCableOnADirectNetworkRewritesLittleOrSafely) {
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
        Recipe recipe{
            .shape = "random", .sizes = {"40", "4", "4"}, .wear = {.dead_links = 1, .seed = seed}};
        Emulator emulator({}, std::nullopt);
        sweep_to(emulator, generate_fabric(recipe));
        recipe.wear.dead_links = 0;
        const Transition change = sweep_to(emulator, generate_fabric(recipe)).transition.value();
        EXPECT_TRUE(change.safety != MixSafety::Unsafe || change.rewrites.entries < 40 * 200 / 8)
            << seed;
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
    Methods first_draft{{{Engine::General, [](const Task& task) {
                              return route_general({task.fabric, task.lids, false, Workers()}, 1,
                                                   Effort::FirstDraft);
                          }}}};
    Subnet earlier({}, fail_on_log, first_draft);
    earlier.sweep(Fabric(islands), fresh_lids(Fabric(islands)));
    Emulator emulator({}, std::nullopt, {.memory = earlier.memory()});
    const Step kept = sweep_to(emulator, islands);
    EXPECT_EQ(kept.most_routes, kept.lower_bound);
    EXPECT_THAT(kept.warnings, ElementsAre(HasSubstr("a rebalance would raise the bandwidth")));
    sweep_to(emulator, islands, Renewal::Afresh);
    EXPECT_GT(quality_now(emulator.subnet()).bandwidth, 1.2 * quality_now(earlier).bandwidth);
}

TEST(Recovery, AnyFabricThatIsWholeAgainHasItsFirstTables) {
    const std::vector<std::pair<Recipe, unsigned>> lanes{{{"dragonfly", {"4", "2", "2"}}, 1},
                                                         {{"dragonfly", {"3", "1", "2"}}, 3},
                                                         {{"dragonfly+", {"3", "3", "2", "2"}}, 1},
                                                         {{"random", {"24", "4", "2"}}, 1},
                                                         {{"torus", {"5,5"}}, 1},
                                                         {{"mesh", {"4,4", "2"}}, 1},
                                                         {{"ring", {"3,3,1,1", "2"}}, 1},
                                                         {{"sparse", {"17", "8", "7", "4"}}, 1}};
    for (const auto& [recipe, count] : lanes) {
        SCOPED_TRACE(to_string(recipe));
        History history(generate_fabric(recipe), 0, {.lanes = count});
        const UnicastTables first = history.tables();
        const std::vector<LinkIndex> cables = cables_between_switches(history.fabric);
        for (std::size_t index = 0; index < cables.size(); index += 1 + cables.size() / 12) {
            history.play({{Event::Kind::LinkDown, cables[index]}});
            history.play({{Event::Kind::LinkUp, cables[index]}});
            ASSERT_TRUE(history.tables() == first) << index;
        }
        for (const Moment& moment : random_history(history.world, 20, 1)) history.play(moment);
        EXPECT_TRUE(history.tables() == first);
    }
}

TEST(Recovery, PoorTablesOfVersionOneStayUntilTheAdvisedRebalance) {
    SampledSubnet sampled("version-1-sparse");
    const Step kept = sweep_to(*sampled.emulator, sampled.inventory);
    EXPECT_EQ(kept.transition.value().rewrites.entries, 0U);
    EXPECT_TRUE(advises_rebalance(kept));
    EXPECT_LT(2 * sweep_to(*sampled.emulator, sampled.inventory, Renewal::Afresh).most_routes,
              kept.most_routes);
}

TEST(Recovery, AStateOfVersionTwoOpensWhole) {
    SampledSubnet sampled("version-2");
    EXPECT_EQ(sampled.memory.installed.descents, Descents::Needed);
    const Step kept = sweep_to(*sampled.emulator, sampled.inventory);
    EXPECT_EQ(kept.transition.value().rewrites.entries, 0U);
    EXPECT_THAT(kept.warnings, IsEmpty());
}

}  // namespace ibweave::testing
