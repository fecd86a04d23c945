// The engines for direct networks, and the proof of lanes.

#include <set>

#include "harness/history.hpp"
#include "harness/routes.hpp"
#include "metrics/balance.hpp"
#include "support/errors.hpp"
#include "topology/graphs.hpp"
#include "topology/grid_recognition.hpp"
#include "unicast/dimension_order.hpp"
#include "verify/verifier.hpp"

namespace ibweave::testing {

namespace {

Balance figures_of(const Subnet& subnet) {
    return measure_balance(subnet.fabric(), subnet.lids(), subnet.unicast().tables, true,
                           Workers(1));
}

/// A 5x5x5 torus in the generator's own coordinates, with x routed first.
struct PublishedTorus {
    Fabric fabric{grid({5, 5, 5}, true)};
    LidMap lids = fresh_lids(fabric);
    UnicastRouting routing = route_dimension_order(fabric, lids, embedding(), 2, Workers(1));

    static Embedding embedding() {
        Embedding whole{Grid({{5, true}, {5, true}, {5, true}})};
        for (Grid::Place place = 0; place < 125; ++place) whole.places.push_back(place);
        return whole;
    }

    static SwitchIndex at(unsigned x, unsigned y, unsigned z) { return x + 5 * y + 25 * z; }

    std::vector<LinkIndex> path(SwitchIndex from, SwitchIndex to) const {
        std::vector<LinkIndex> links = trace_route(fabric, lids, routing.tables, from,
                                                   lids.block(fabric.management_endpoint(to)).base)
                                           .links;
        links.pop_back();
        return links;
    }
};

Event loss_of(const History& history, const std::string& name) {
    return {Event::Kind::SwitchDown,
            history.fabric.link_index(switch_named(history.fabric, name), management_port)};
}

Event cut_between(const History& history, const std::string& one, const std::string& other) {
    const SwitchIndex at = switch_named(history.fabric, one);
    const auto links = history.fabric.links_of(at);
    return {
        Event::Kind::LinkDown,
        history.fabric.link_index(
            at, std::ranges::find(links, switch_named(history.fabric, other), &Link::peer_switch)
                    ->port)};
}

}  // namespace

/// The publication changes lane at the dateline. A switch cannot, so the whole axis is on lane 1.
TEST(DimensionOrder, TakesThePublishedSteps) {
    const PublishedTorus torus;
    const SwitchIndex from = PublishedTorus::at(3, 0, 1);
    const unsigned level = torus.routing.lanes.level(from, PublishedTorus::at(0, 3, 2));
    std::vector<std::string> steps;
    LinkIndex in = torus.fabric.link_index(from, management_port);
    for (const LinkIndex link : torus.path(from, PublishedTorus::at(0, 3, 2))) {
        steps.push_back(fmt::format(
            "{}/{}", torus.fabric.switches()[torus.fabric.links()[link].peer_switch].description,
            number(torus.routing.lanes.lane(in, link, level))));
        in = torus.fabric.reverse(link);
    }
    EXPECT_THAT(steps,
                ElementsAre("S-1-0-4/1", "S-1-0-0/1", "S-1-4-0/1", "S-1-3-0/1", "S-2-3-0/0"));
}

TEST(DimensionOrder, ThePublishedPacketCopyTakesFiveLinksForTen) {
    const PublishedTorus torus;
    std::vector<LinkIndex> links;
    for (const SwitchIndex to : {PublishedTorus::at(2, 0, 0), PublishedTorus::at(2, 1, 0),
                                 PublishedTorus::at(2, 1, 1), PublishedTorus::at(4, 0, 0)})
        std::ranges::copy(torus.path(0, to), std::back_inserter(links));
    EXPECT_EQ(links.size(), 10U);
    EXPECT_EQ(std::set(links.begin(), links.end()).size(), 5U);
}

TEST(DimensionOrder, NeedsItsLanesOnFiveButNotOnFour) {
    const PublishedTorus torus;
    Verifier verifier(torus.fabric, Workers(2));
    EXPECT_THAT(verifier.check_unicast(torus.lids, torus.routing.tables, torus.routing.lanes),
                IsEmpty());
    EXPECT_EQ(verifier.check_unicast(torus.lids, torus.routing.tables).at(0).kind,
              FaultKind::CreditLoop);
    const auto four = routed(grid({4, 4, 4}, true));
    EXPECT_TRUE(four->engine() == Engine::DimensionOrder && four->unicast().lanes.count == 1);
    EXPECT_EQ(figures_of(*four).most_hops, 6U);
}

TEST(DimensionOrder, LoadsAHypercubeEvenly) {
    const Balance balance =
        figures_of(*routed(grid(std::vector(6, 2U), false, {.scramble = true})));
    EXPECT_EQ(balance.most_routes, 32U);
}

TEST(DimensionOrder, GoesRoundAnyOneFaultWithNoLevelChanged) {
    for (const unsigned lanes : {2U, 4U}) {
        History history(grid({5, 6, 3}, true, {.scramble = true}), 4, {.lanes = lanes});
        std::vector<Event> faults;
        for (SwitchIndex at = 0; lanes == 4 && at < history.fabric.switch_count(); at += 3)
            faults.push_back(
                {Event::Kind::SwitchDown, history.fabric.link_index(at, management_port)});
        const std::vector<LinkIndex> cables = cables_between_switches(history.fabric);
        for (std::size_t index = lanes; index < cables.size(); index += 17)
            faults.push_back({Event::Kind::LinkDown, cables[index]});
        for (const Event& fault : faults) {
            for (const Moment& moment : {history.world.restoration(), Moment{fault}}) {
                EXPECT_EQ(history.change(moment).levels, 0U);
                ASSERT_EQ(history.emulator.subnet().engine(), Engine::DimensionOrder)
                    << history.emulator.subnet().reason();
            }
            ASSERT_TRUE(history.is_sound());
        }
    }
}

TEST(DimensionOrder, GivesWayWhereItCannotHoldAndComesBack) {
    History history(grid({6, 6}, true), 2, {.lanes = 2});
    const Lanes first = history.emulator.subnet().unicast().lanes;
    const auto warning = [&](const Moment& moment) {
        const Step step = history.play(moment);
        EXPECT_TRUE(history.emulator.subnet().engine() == Engine::General && history.is_sound());
        history.play(history.world.restoration());
        EXPECT_TRUE(history.emulator.subnet().unicast().lanes == first);
        return step.warnings.at(0);
    };
    EXPECT_THAT(warning({loss_of(history, "S-2-2")}),
                HasSubstr("needs 4 lanes to go round missing switches"));
    EXPECT_THAT(
        warning({cut_between(history, "S-0-0", "S-0-1"), cut_between(history, "S-0-3", "S-0-4")}),
        AllOf(HasSubstr("general takes over"), HasSubstr("in pieces")));
    const Fabric four(grid({5, 5, 5, 5}, true));
    EXPECT_THAT(obstacle_to_dimension_order(four, recognise_grid(SwitchGraph(four)).value(), 8),
                HasSubstr("only 3 dimensions"));
    EXPECT_THAT(
        thrown<RoutingError>([] { routed(mport(8, 2), {.engine = Engine::DimensionOrder}); }),
        HasSubstr("no torus"));
}

TEST(DimensionOrder, OneSendersTreeOnAMeshIsTheUnionOfItsUnicastPaths) {
    const auto subnet = routed(grid({4, 5, 3}, false));
    for (Group group : random_groups(subnet->fabric(), 20, 7)) {
        group.lid = first_multicast_lid;
        group.senders = {group.receivers.back()};
        group.receivers.pop_back();
        std::set<SwitchPort> ports;
        for (const EndpointIndex receiver : group.receivers) {
            for (const LinkIndex link :
                 path_of(*subnet, group.senders[0], subnet->lids().block(receiver).base))
                ports.insert(
                    {subnet->fabric().links()[link].owner, subnet->fabric().links()[link].port});
        }
        EXPECT_TRUE(std::ranges::equal(subnet->route_group(group), ports));
    }
}

TEST(Lanes, AnyHistoryOfAnyGridIsSound) {
    check_property(80, [] {
        std::vector<unsigned> sides(draw<std::size_t>(1, 3));
        for (unsigned& side : sides) side = draw(2U, sides.size() == 3 ? 5U : 7U);
        History history(grid(sides, draw(0, 2) > 0, {.scramble = true}), 3,
                        {.lanes = draw(1U, 4U)});
        history.may_pass_over = true;
        const std::vector<Moment> moments = random_history(history.world, 5, draw(0, 999));
        if (!leaves_a_switch(history.world, moments)) return;
        for (const Moment& moment : moments) {
            history.play(moment);
            ASSERT_TRUE(history.is_sound());
            ASSERT_NE(history.emulator.subnet().engine(), Engine::Plain);
        }
    });
}

TEST(Lanes, AnyGraphIsSoundOnOneToEightThroughAnyHistory) {
    unsigned with_several = 0;
    check_property(120, [&] {
        Inventory inventory =
            draw(0, 1) == 0
                ? draw_fabric()
                : build_network(random_regular_graph(2 * draw(4U, 20U), draw(3U, 5U), draw(0, 99)),
                                1);
        Settings settings = with_lmc(draw(0U, 1U), Engine::General);
        settings.lanes = draw(1U, most_lanes);
        History history(std::move(inventory), 2, settings);
        EXPECT_LE(history.emulator.subnet().unicast().lanes.count, settings.lanes);
        with_several += history.emulator.subnet().unicast().lanes.count > 1 ? 1 : 0;
        const std::vector<Moment> moments = random_history(history.world, 4, draw(0, 999));
        if (!leaves_a_switch(history.world, moments)) return;
        for (const Moment& moment : moments) {
            history.play(moment);
            ASSERT_TRUE(history.is_sound());
            const Transition again = history.change({});
            ASSERT_EQ(again.rewrites.entries + again.levels + again.masks, 0U);
        }
    });
    EXPECT_GT(with_several, 20U);
}

TEST(Lanes, MoreOfThemGiveShorterPaths) {
    for (const Graph& graph :
         {random_regular_graph(80, 4, 1), dragonfly_graph(4, 2), extensible_hypercube(45)}) {
        std::vector<double> hops;
        for (const unsigned lanes : {1U, 2U, 8U})
            hops.push_back(
                figures_of(*routed(build_network(graph, 2), {.lanes = lanes})).mean_hops);
        EXPECT_TRUE(hops[0] >= hops[1] && hops[1] > hops[2]) << ::testing::PrintToString(hops);
    }
}

TEST(Lanes, ARepairOnSeveralIsSmallAndUndone) {
    History history(build_network(random_regular_graph(80, 6, 1), 2), 0, {.lanes = 4});
    const UnicastTables first = history.tables();
    const std::vector<LinkIndex> cables = cables_between_switches(history.fabric);
    Rewrites all;
    for (std::size_t index = 0; index < cables.size(); index += 11) {
        const Rewrites rewrites = history.change({{Event::Kind::LinkDown, cables[index]}}).rewrites;
        all.entries += rewrites.entries;
        all.forced += rewrites.forced;
        history.play(history.world.restoration());
        ASSERT_TRUE(history.tables() == first);
    }
    EXPECT_LT(all.entries, 5 * all.forced);
}

TEST(Lanes, TheVerifierAgreesWithItsTwinOnDamagedLevelsAndMaps) {
    std::set<bool> verdicts;
    check_property(150, [&] {
        const auto subnet =
            routed(draw(0, 1) == 0 ? grid({5, draw(2U, 6U)}, true)
                                   : build_network(random_regular_graph(16, 3, draw(0, 99)), 1),
                   {.lanes = draw(2U, 4U)});
        Lanes lanes = subnet->unicast().lanes;
        if (lanes.count == 1) return;
        const auto any = [](auto& items) -> auto& {
            return items[draw<std::size_t>(0, items.size() - 1)];
        };
        for (int damage = draw(0, 25); damage > 0; --damage) {
            any(lanes.levels) = path_level(draw(0U, 3U));
            any(any(any(lanes.maps))) = static_cast<Lane>(draw(0U, lanes.count - 1));
        }
        Group group = draw_group(subnet->fabric(), first_multicast_lid);
        const MulticastTree tree = subnet->route_group(group);
        group.service_level = draw(0U, 15U);

        Verifier verifier(subnet->fabric(), Workers(2));
        PlainJudge judge(subnet->fabric(), lanes);
        judge.send_unicast(subnet->lids(), subnet->unicast().tables);
        const bool sound =
            verifier.check_unicast(subnet->lids(), subnet->unicast().tables, lanes).empty();
        ASSERT_EQ(sound, judge.finds_all_sound());
        verdicts.insert(sound);
        if (!sound) return;
        judge.send_multicast(group, tree);
        EXPECT_EQ(verifier.check_group(group, tree).empty(), judge.finds_all_sound());
    });
    EXPECT_EQ(verdicts.size(), 2U);
}

TEST(Lanes, AGroupIsJudgedOnItsOwnLevel) {
    const auto subnet = routed(ring(5), {.lanes = 2});
    Group everyone{.receivers = hosts_of(subnet->fabric()), .senders = hosts_of(subnet->fabric())};
    const MulticastTree tree = subnet->route_group(everyone);
    Verifier verifier(subnet->fabric(), Workers(1));
    verifier.check_unicast(subnet->lids(), subnet->unicast().tables, subnet->unicast().lanes);
    for (unsigned level = 0; level <= path_level(1); ++level) {
        everyone.service_level = level;
        EXPECT_EQ(verifier.check_group(everyone, tree).empty(), level <= last_plain_level) << level;
    }
}

}  // namespace ibweave::testing
