// Meshes, hypercubes and HyperX networks on one VL.

#include "formats/state/state_file.hpp"
#include "harness/judged_history.hpp"
#include "harness/sites.hpp"
#include "harness/text.hpp"
#include "metrics/balance.hpp"
#include "topology/recognise/classification.hpp"

namespace ibweave::testing {

using ::testing::AnyOf;
using ::testing::StartsWith;

namespace {

/// Each switch takes its lowest port on a shortest path, as OpenSM's dor engine does.
double busiest_link_of_stock_dor(const Fabric& fabric) {
    const SwitchGraph graph(fabric);
    std::vector<double> routes(fabric.link_count());
    for (SwitchIndex target = 0; target < fabric.switch_count(); ++target) {
        std::vector<unsigned> distance(fabric.switch_count(), no_index);
        std::vector<SwitchIndex> order{target};
        distance[target] = 0;
        for (std::size_t done = 0; done < order.size(); ++done) {
            for (const Bundle& bundle : graph.neighbours(order[done])) {
                if (distance[bundle.peer] == no_index)
                    distance[order.emplace_back(bundle.peer)] = distance[order[done]] + 1;
            }
        }
        std::vector<double> passing(order.size());
        for (; order.size() > 1; order.pop_back()) {
            const SwitchIndex at = order.back();
            passing[at] += fabric.hosts_on(at) * fabric.hosts_on(target);
            const Link& step = *std::ranges::find_if(fabric.links_of(at), [&](const Link& link) {
                return link.leads_to_switch() && distance[link.peer_switch] < distance[at];
            });
            passing[step.peer_switch] += passing[at];
            const auto parallel = graph.links_between(at, step.peer_switch);
            for (const LinkIndex link : parallel)
                routes[link] += passing[at] / static_cast<double>(parallel.size());
        }
    }
    return std::ranges::max(routes);
}

Recipe draw_open_grid() {
    const auto number = [](unsigned least, unsigned most) {
        return std::to_string(draw(least, most));
    };
    Recipe recipe = std::array{Recipe{"hypercube", {number(3, 5)}},
                               Recipe{"enhanced-cube", {number(2, 3) + "," + "2,1,1"}},
                               Recipe{"mesh", {number(3, 6) + ",4"}},
                               Recipe{"mesh", {number(2, 4) + ",3,3"}},
                               Recipe{"torus", {"3,3,3"}},
                               Recipe{"hyperx", {number(2, 6) + ",4"}}}[draw(0, 5)];
    recipe.damage = {.scramble = true, .seed = draw(1U, 1000U)};
    return recipe;
}

std::uint64_t blanked_by(const Step& step) {
    return total_of(step.transition.value().stages).blanked;
}

std::string shape_of(const Recipe& recipe) {
    const Fabric fabric(generate_fabric(recipe));
    return describe(Topology(fabric, Workers(1)), {});
}

}  // namespace

TEST(OpenGrid, OneFaultIsMendedLocallyAndItsReturnBringsBackTheFirstTables) {
    for (const Recipe& recipe :
         {Recipe{"hypercube", {"7", "4"}}, Recipe{"enhanced-cube", {"2,2,1,1,1,1", "4"}},
          Recipe{"mesh", {"7,7", "4"}}, Recipe{"hyperx", {"8,8", "7"}}}) {
        History history(generate_fabric(recipe), 0, with_lmc(0, "dor"));
        const Lfts first = history.tables();
        const std::vector<LinkIndex> cables = cables_between_switches(history.fabric);
        check_property(4, [&] {
            const LinkIndex cable = cables[draw<std::size_t>(0, cables.size() - 1)];
            SCOPED_TRACE(command_for(recipe) + ", " + cable_name(history.fabric, cable));
            const SwitchIndex owner = history.fabric.links()[cable].owner;
            const Step lost = history.play(
                {draw(0, 2) > 0 ? Event{Event::Kind::LinkDown, cable}
                                : Event{Event::Kind::SwitchDown,
                                        history.fabric.link_index(owner, management_port)}});
            EXPECT_LE(lost.transition.value().rewrites.entries, 2000U);
            EXPECT_EQ(blanked_by(lost), 0U);
            EXPECT_LE(lost.most_routes,
                      1.1 * busiest_link_of_stock_dor(history.emulator.subnet().fabric()));
            EXPECT_EQ(blanked_by(history.play(history.emulated.restoration())), 0U);
            EXPECT_TRUE(history.tables() == first);
        });
    }
}

TEST(OpenGrid, EveryHistoryIsSoundOnOneVl) {
    check_property(30, [] {
        const Recipe recipe = draw_open_grid();
        SCOPED_TRACE(command_for(recipe));
        Settings settings = with_lmc(draw(0U, 1U), "dor");
        settings.vls = draw(1U, 2U);
        History history(generate_fabric(recipe), draw(0U, 3U), settings);
        const Lfts first = history.tables();
        const std::vector<EventBatch> events = draw_history(history.emulated);
        if (!leaves_a_switch(history.emulated, events)) return discard_case();
        for (const EventBatch& batch : events) {
            const Step step = history.play(batch);
            EXPECT_TRUE(history.is_sound());
            EXPECT_EQ(history.emulator.subnet().unicast().vls.count, 1U);
            if (batch.front().kind != Event::Kind::LinkDown &&
                batch.front().kind != Event::Kind::SwitchDown) {
                EXPECT_EQ(blanked_by(step), 0U);
            }
            if (&batch == &events.back() && waits(step)) history.play({{Event::Kind::Rebalance}});
        }
        EXPECT_TRUE(history.tables() == first);
    });
}

TEST(OpenGrid, AHostThatLeavesDuringAFaultChangesOnlyItsOwnEntries) {
    History history(generate_fabric({"hypercube", {"5", "2"}}), 0, with_lmc(0, "dor"));
    history.play({{Event::Kind::LinkDown, cables_between_switches(history.fabric).back()}});
    const Rewrites rewrites =
        history
            .change({{Event::Kind::LinkDown, history.fabric.link_to(hosts_of(history.fabric)[5])}})
            .rewrites;
    EXPECT_EQ(rewrites.rerouted, 0U);
    EXPECT_LE(rewrites.entries, history.fabric.switch_count());
}

TEST(OpenGrid, ACableMayDieWhileTheSmIsDown) {
    for (const Inventory& shape : {ring(3), grid({2, 3}, false), grid({2, 2, 2}, false)}) {
        const auto first = routed(shape, with_lmc(0, "dor"));
        for (const LinkIndex cable : cables_between_switches(first->fabric())) {
            const Fabric later = first->fabric().without_cable(cable);
            OfflineSubnet next(with_lmc(0, "dor"), log_nothing, {first->records(), first->state()});
            route_unicast(next, later, first->lids(), read_from(later, first->unicast().lfts));
            PlainJudge judge(later);
            judge.send_unicast(first->lids(), next.unicast().lfts);
            EXPECT_TRUE(judge.finds_all_sound());
        }
    }
}

TEST(OpenGrid, HeavyDamageHandsAMeshToTheGeneralEngineWithoutALoss) {
    History history(generate_fabric({"mesh", {"5,5", "2"}}));
    history.emulator.omit_advice();
    const auto engine = [&] { return history.emulator.subnet().last().lfts().engine->name(); };
    ASSERT_EQ(engine(), "dor");
    for (const EventBatch& batch : random_history(history.emulated, 200, 1)) {
        EXPECT_EQ(play_and_judge(history, batch).blanked, 0U);
        if (engine() != "dor") break;
    }
    EXPECT_THAT(history.emulator.subnet().last().lfts().reason, HasSubstr("detours"));
}

TEST(OpenGrid, SingleHostsShareParallelCables) {
    const auto subnet =
        routed(generate_fabric({"enhanced-cube", {"4,4,2,2,2,1", "1"}}), with_lmc(0, "dor"));
    const Fabric& fabric = subnet->fabric();
    const SwitchGraph graph(fabric);
    const auto routes = count_routes_on_links({fabric, subnet->lids()}, subnet->unicast().lfts);
    for (const Bundle& bundle : graph.neighbours(0)) {
        for (const LinkIndex link : graph.links(bundle))
            EXPECT_LE(routes[link], bundle.count == 4 ? 8U : 32U);
    }
}

TEST(OpenGrid, RoutesLeaveASlowCable) {
    History history(generate_fabric({"hypercube", {"5", "2"}}), 0, with_lmc(0, "dor"));
    const Step slow = history.play({{Event::Kind::LinkRate,
                                     cables_between_switches(history.fabric).front(),
                                     {1, Speed::Edr}}});
    EXPECT_LE(slow.peak_load, 1.5 * history.first.peak_load);
    EXPECT_EQ(blanked_by(slow), 0U);
}

TEST(HyperX, IsRecognisedThroughFaultsAndNothingElseIs) {
    check_property(20, [] {
        Recipe recipe{"hyperx", {draw(0, 1) == 0 ? "6,6" : "5,5,5"}};
        recipe.damage = {.dead_links = draw(0U, 12U),
                         .dead_switches = draw(0U, 2U),
                         .scramble = true,
                         .seed = draw(1U, 1000U)};
        EXPECT_THAT(shape_of(recipe), AnyOf(StartsWith("6x6 HyperX"), StartsWith("5x5x5 HyperX")))
            << command_for(recipe);
    });
    EXPECT_EQ(shape_of({.shape = "hyperx", .sizes = {"4,4"}, .damage = {.dead_links = 2}}),
              "4x4 HyperX; switches missing: 0, other links missing: 2");
    for (const Recipe& other : {Recipe{"hyperx", {"8"}}, Recipe{"dragonfly", {"4", "1", "1"}},
                                Recipe{"random", {"16", "6"}}, Recipe{"mport", {"4", "3"}}})
        EXPECT_THAT(shape_of(other), Not(HasSubstr("HyperX")));
}

TEST(HyperX, IsAsWellBalancedAsUnderStockDor) {
    for (const char* sides : {"8,8", "4,2", "7,3", "5,4,2", "4,4,4"}) {
        Recipe recipe{"hyperx", {sides, "3"}};
        const double stock = busiest_link_of_stock_dor(Fabric(generate_fabric(recipe)));
        recipe.damage.scramble = true;
        EXPECT_LE(History(generate_fabric(recipe)).first.most_routes, stock) << sides;
    }
}

TEST(HyperX, TheSampleOfVersion4HasItsAxesAndItsTree) {
    std::istringstream file(sample("version-4/ibweave.state"));
    const GridRecord record = read_state(file, "sample").state.grid.value();
    EXPECT_EQ(record.grid.name(), "4x4 HyperX");
    EXPECT_EQ(record.parents.size(), 15U);
}

}  // namespace ibweave::testing
